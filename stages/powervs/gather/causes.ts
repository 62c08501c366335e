import ipaddr from 'ipaddr.js';
import {
  absentMachine,
  apply,
  causeByHealth,
  expiredCertificates,
  restart,
  statusOf,
  unfinishedStages,
  unknownCause,
} from '../../../src/gather/causes.js';
import type { Cause, Symptoms } from '../../../src/gather/findings.js';
import type { Rule } from '../../../src/ibm/api/vpc.js';
import { ownNames } from '../../../src/ibm/names.js';
import { pools } from '../pools.js';
import type { Cluster } from '../values.js';
import { addressOf, type BalancerState, type Evidence } from './evidence.js';

export interface Case extends Symptoms {
  cluster: Pick<Cluster, 'infraId' | 'domain' | 'machineNetwork' | 'publicBalancerName' | 'privateBalancerName'> & {
    masters: { name: string }[];
  };
  evidence: Evidence;
}

const readNodeLogs = 'Read the node logs: `installer gather bootstrap --ssh-from CIDR`.';

/** Why bootstrap is not complete, most likely first. Health is a symptom, so it counts only if nothing else is wrong. */
export function likelyCauses(subject: Case): [Cause, ...Cause[]] {
  const checks = [expiredCertificates, machines, unfinishedStages, transit, balancers];
  const [first, ...rest] = checks.flatMap((check) => check(subject));
  return first ? [first, ...rest] : [unknownCause(subject) ?? symptom(subject)];
}

function expectedMachines({ cluster }: Case): { name: string; stage: string }[] {
  const bootstrap = { name: ownNames(cluster.infraId).bootstrapMachine, stage: 'bootstrap' };
  return [bootstrap, ...cluster.masters.map(({ name }) => ({ name, stage: 'cluster' }))];
}

function machines(subject: Case): Cause[] {
  const { evidence } = subject;
  return expectedMachines(subject).flatMap(({ name, stage }) => {
    if (!evidence.machines || statusOf(subject, stage) === 'pending') return [];
    const machine = evidence.machines.find((each) => each.name === name);
    const cause = (what: string, next: string): Cause[] => [{ problem: `Machine ${name} ${what}.`, next }];
    if (!machine) return [absentMachine(subject, { name, stage })];
    if (machine.status === 'ERROR')
      return cause(`is in ERROR${machine.fault ? ` (${machine.fault})` : ''}`, apply(stage));
    if (machine.status !== 'ACTIVE')
      return cause(`is ${machine.status}, not ACTIVE`, 'Wait for it, or start it in the workspace.');
    if (!evidence.leases || addressOf(evidence, name)) return [];
    return cause('has no DHCP lease', "Look at the machine's console, and at the DHCP server in the workspace.");
  });
}

function transit({ evidence: { connections } }: Case): Cause[] {
  if (!connections) return [];
  const gatewaysOf = (network: string): string[] =>
    connections.filter((each) => each.network === network && each.status === 'attached').map(({ gateway }) => gateway);
  if (gatewaysOf('VPC').some((gateway) => gatewaysOf('workspace').includes(gateway))) return [];
  const unattached = ['VPC', 'workspace'].filter((network) => gatewaysOf(network).length === 0);
  const what = unattached.length
    ? `The transit gateway has no attached connection to the ${unattached.join(' or the ')}`
    : 'The VPC and the workspace share no transit gateway';
  return [{ problem: `${what}, so the load balancers cannot reach the machines.`, next: apply('network') }];
}

function balancers(subject: Case): Cause[] {
  const { cluster, evidence } = subject;
  if (!evidence.balancers || statusOf(subject, 'post-bootstrap') === 'pending') return [];
  const next = apply('post-bootstrap');
  return (['private', 'public'] as const).flatMap((type) => {
    const name = cluster[`${type}BalancerName`];
    if (!name) return [];
    const balancer = evidence.balancers?.find((each) => each.name === name);
    if (!balancer) return [{ problem: `Load balancer ${name} does not exist.`, next }];
    if (!['active', 'update_pending'].includes(balancer.status))
      return [{ problem: `Load balancer ${name} is ${balancer.status}.`, next }];
    const hosts = type === 'public' ? ['api'] : cluster.publicBalancerName ? ['api-int'] : ['api-int', 'api'];
    const ports = pools.filter((pool) => pool.balancer === type).map(({ port }) => port);
    return [
      ...hosts.flatMap((host) => record(evidence, `${host}.${cluster.domain}`, balancer)),
      ...ports.flatMap((port) => [...listener(subject, balancer, port), ...rules(subject, balancer, port)]),
    ];
  });
}

function record({ records }: Evidence, host: string, { name, hostname }: BalancerState): Cause[] {
  const found = records?.find((each) => each.name === host);
  if (!records || found?.content.replace(/\.$/, '').toLowerCase() === hostname?.toLowerCase()) return [];
  const what = found ? `points at ${found.content}, not at load balancer ${name}` : 'has no DNS record';
  return [{ problem: `${host} ${what}.`, next: apply('post-bootstrap') }];
}

const poolAt = ({ listeners, pools }: BalancerState, port: number) =>
  pools.find(({ name }) => name === listeners.find((each) => each.port === port)?.pool);

function listener(subject: Case, balancer: BalancerState, port: number): Cause[] {
  const cause = (what: string): Cause[] => [
    { problem: `Load balancer ${balancer.name} ${what}.`, next: apply('post-bootstrap') },
  ];
  if (!balancer.listeners.some((each) => each.port === port)) return cause(`has no listener on port ${port}`);
  const pool = poolAt(balancer, port);
  if (!pool) return cause(`has no pool behind port ${port}`);
  if (pool.members.length === 0) return cause(`has no members in pool ${pool.name}`);
  const absent = expectedMachines(subject).filter(({ name }) => {
    const address = addressOf(subject.evidence, name);
    return address && !pool.members.some((member) => member.address === address);
  });
  return absent.length
    ? cause(`has no member for ${absent.map(({ name }) => name).join(', ')} in pool ${pool.name}`)
    : [];
}

function rules({ cluster }: Case, balancer: BalancerState, port: number): Cause[] {
  return (['inbound', 'outbound'] as const).flatMap((direction) => {
    // The public balancer's clients may be anyone.
    const peers =
      direction === 'inbound' && balancer.name === cluster.publicBalancerName ? undefined : cluster.machineNetwork;
    if (balancer.rules.some((rule) => rule.direction === direction && passes(rule, port, peers))) return [];
    const problem = `Load balancer ${balancer.name} has no ${direction} security rule for port ${port}${peers ? ` and ${peers}` : ''}.`;
    return [{ problem, next: apply('security') }];
  });
}

function passes({ protocol, port_min, port_max, remote }: Rule, port: number, peers: string | undefined): boolean {
  const hasPort = protocol === 'tcp' && (port_min ?? 1) <= port && port <= (port_max ?? 65535);
  if (!hasPort && !['any', 'icmp_tcp_udp'].includes(protocol)) return false;
  if (!peers) return true;
  if (!remote?.cidr_block) return false;
  const [allowed, needed] = [ipaddr.IPv4.parseCIDR(remote.cidr_block), ipaddr.IPv4.parseCIDR(peers)];
  return allowed[1] <= needed[1] && needed[0].match(allowed);
}

/** The infrastructure is right as far as it could be read, so the pools show how far the machines have come. */
function symptom(subject: Case): Cause {
  const { evidence, cluster } = subject;
  const members = evidence.balancers
    ?.flatMap(({ pools }) => pools)
    .filter(({ name }) => pools.some((pool) => pool.name === name))
    .flatMap(({ members }) => members);
  const isHealthy = (name: string): boolean =>
    Boolean(members?.some(({ address, health }) => address === addressOf(evidence, name) && health === 'ok'));
  const serving = {
    bootstrap: isHealthy(ownNames(cluster.infraId).bootstrapMachine),
    masters: cluster.masters.map(({ name }) => ({ name, isUp: isHealthy(name) })),
  };
  const ifNoneServes = evidence.urlHasExpired
    ? {
        problem: 'The bootstrap machine does not serve, and the URL of its Ignition config has expired.',
        next: restart,
      }
    : {
        problem:
          'The bootstrap machine runs, but is healthy in no pool. It may have failed to fetch its Ignition config or to pull the release image: check the pull secret, the proxy and the mirrors.',
        next: readNodeLogs,
      };
  return causeByHealth(subject, serving, { ifNoneServes, readNodeLogs });
}
