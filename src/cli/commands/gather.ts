import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import ipaddr from 'ipaddr.js';
import { addressOf } from '../../../stages/powervs/gather/evidence.js';
import { sshPort } from '../../../stages/powervs/gather/ssh-access.js';
import { asActivity } from '../../engine/activity.js';
import { ExitCode, InstallerError, messageOf } from '../../errors.js';
import { checkLogin, fetchNodeLogs, type Login } from '../../gather/node-logs.js';
import { connectTo, reasonOf } from '../../http.js';
import { ownNames } from '../../ibm/names.js';
import { seconds } from '../../wait.js';
import { bootstrapNeed } from '../cluster-api.js';
import { type Gathering, gather } from '../gather.js';
import type { Invocation } from '../invocation.js';
import { openSite, type Site } from '../site.js';
import { withSshAccess } from '../ssh-access.js';

/** How long an interrupted run goes on, to close the port. */
const graceMs = seconds(20);

export async function gatherBootstrap(invocation: Invocation): Promise<void> {
  const { options, reporter, signal } = invocation;
  const source = sourceIn(options);
  if (source) await checkLogin({ key: options.key, env: process.env });
  const site = await openSite({ ...invocation, signal: source ? delayed(signal, graceMs) : signal }, 'operate');
  await site.platform.checkAccess();

  let failure: unknown;
  await gather(site, await stillNeeded(site), async (gathering) => {
    if (!source) return;
    // The rest of the bundle is worth having without them.
    await addNodeLogs(site, gathering, { source, key: options.key, env: site.env }, signal).catch((error) => {
      signal.throwIfAborted();
      reporter.say('debug', messageOf(error));
      failure = error;
    });
  });
  if (failure) throw failure;
}

function sourceIn({ sshFrom, key }: Invocation['options']): string | undefined {
  const refuse = (message: string): never => {
    throw new InstallerError(ExitCode.config, message, {
      next: "Give this host's address, as in --ssh-from 203.0.113.10/32.",
    });
  };
  if (sshFrom === undefined) return key === undefined ? undefined : refuse('--key needs --ssh-from.');
  if (!ipaddr.IPv4.isValidCIDRFourPartDecimal(sshFrom)) refuse('--ssh-from is not an IPv4 CIDR.');
  const [address, bits] = ipaddr.IPv4.parseCIDR(sshFrom);
  const network = ipaddr.IPv4.networkAddressFromCIDR(sshFrom);
  if (bits === 0) refuse('--ssh-from would open SSH to everyone.');
  if (`${address}` !== `${network}`) refuse(`--ssh-from ${sshFrom} must be ${address}/32 or ${network}/${bits}.`);
  return `${network}/${bits}`;
}

function delayed(signal: AbortSignal, milliseconds: number): AbortSignal {
  const later = new AbortController();
  signal.addEventListener('abort', () => setTimeout(() => later.abort(), milliseconds).unref());
  return later.signal;
}

async function stillNeeded(site: Site): Promise<string | undefined> {
  // Asking for a name before it exists would leave its absence in resolvers' caches.
  const mayAnswer = (await site.state.record('load-balancers')) && (await site.assets.kubeconfig());
  return mayAnswer ? bootstrapNeed(site) : 'the stages to be applied';
}

async function addNodeLogs(
  site: Site,
  { id, folder, cluster, evidence }: Gathering,
  { source, ...login }: Login & { source: string },
  signal: AbortSignal,
): Promise<void> {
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
  const host = evidence.records?.some(({ name }) => name === api) ? api : (balancer.hostname ?? api);
  const masters = cluster.masters.flatMap(({ name }) => addressOf(evidence, name) ?? []);
  const file = join(folder, 'nodes.tar.gz');

  await withSshAccess(
    site,
    { infraId, region, balancerId: balancer.id, groupId, source, bootstrapAddress },
    signal,
    () =>
      asActivity(site, { name: 'node-logs' }, async () => {
        const limit = AbortSignal.any([signal, AbortSignal.timeout(seconds(60))]);
        const connection = await connectTo(login.env, { host, port: sshPort }, limit).catch((error) => {
          throw new InstallerError(ExitCode.other, `Cannot reach ${host}:${sshPort}: ${reasonOf(error)}`, {
            next: 'Check that --ssh-from holds the address that this host, or its proxy, has towards the load balancer.',
          });
        });
        await fetchNodeLogs(connection, login, { id, masters, file, signal }).catch(async (error) => {
          await rm(file, { force: true });
          throw error;
        });
        return 'done';
      }),
  );
}
