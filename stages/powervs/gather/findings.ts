import { ExitCode, InstallerError } from '../../../src/errors.js';
import type { Findings, SshRoute } from '../../../src/gather/findings.js';
import { ownNames } from '../../../src/ibm/names.js';
import type { Cluster } from '../values.js';
import { likelyCauses } from './causes.js';
import { addressOf, collectEvidence, type Evidence, knownValues, type Subject } from './evidence.js';
import { openSshAccess, sshPort } from './ssh-access.js';

export async function investigate(subject: Subject): Promise<Findings | undefined> {
  const { cluster, ...known } = await knownValues(subject);
  if (!cluster) return undefined;
  const evidence = await collectEvidence(subject, cluster, known);
  return {
    evidence,
    sections: sectionsOf(evidence),
    causes: (symptoms) => likelyCauses({ ...symptoms, cluster, evidence }),
    sshRoute: () => sshRoute(subject, cluster, evidence),
  };
}

function sectionsOf(evidence: Evidence): Findings['sections'] {
  const { machines, leases, balancers, records, connections } = evidence;
  return {
    Machines: machines?.map(({ name, status, fault = '' }) => [
      name,
      status,
      addressOf(evidence, name) ?? 'no lease',
      fault,
    ]),
    Leases: leases?.map(({ address, mac }) => [address, mac]),
    'Load balancers': balancers?.map(({ name, status, listeners }) => [
      name,
      status,
      listeners.map(({ port }) => port).join(', '),
    ]),
    'Pool health': balancers?.flatMap(({ name, pools }) =>
      pools.flatMap((pool) =>
        pool.members.map(({ address, port, health = '' }) => [name, pool.name, `${address}:${port}`, health]),
      ),
    ),
    'DNS records': records?.map(({ name, content }) => [name, content]),
    'Transit connections': connections?.map(({ gateway, network, status }) => [gateway, network, status]),
  };
}

/** The machines have no address that can be reached from outside, so it leads through a load balancer. */
function sshRoute(subject: Subject, cluster: Cluster, evidence: Evidence): SshRoute {
  const { infraId, vpcRegion: region, publicBalancerName, privateBalancerName } = cluster;
  const balancer = evidence.balancers?.find(({ name }) => name === (publicBalancerName ?? privateBalancerName));
  const groupId = balancer?.groupIds[0];
  const bootstrapAddress = addressOf(evidence, ownNames(infraId).bootstrapMachine);
  if (!balancer || !groupId || !bootstrapAddress) {
    const lack = bootstrapAddress ? 'load balancer to reach it through' : 'bootstrap machine with an address';
    throw new InstallerError(ExitCode.other, `The bundle has no node logs: there is no ${lack}.`);
  }
  // A missing record may be the very fault that is being looked into.
  const api = `api.${cluster.domain}`;
  return {
    host: evidence.records?.some(({ name }) => name === api) ? api : (balancer.hostname ?? api),
    port: sshPort,
    masters: cluster.masters.flatMap(({ name }) => addressOf(evidence, name) ?? []),
    advice: 'Check that --ssh-from holds the address that this host, or its proxy, has towards the load balancer.',
    open: (source, pace) =>
      openSshAccess(subject, { infraId, region, balancerId: balancer.id, groupId, source, bootstrapAddress }, pace),
  };
}
