import { isDeepStrictEqual } from 'node:util';
import type { Named } from '../../../openshift-install/powervs/lookups.js';
import type { Rest } from '../../../openshift-install/powervs/rest.js';
import { found, type Outcome } from '../../operators.js';
import { consoleHost } from '../../services.js';
import type { Cluster } from '../simulation.js';
import { type Context, findBalancer, findResourceGroup, login, membersPath, poolsOf } from './task.js';

/** The router's node ports, by the port that they are published on. */
export const routerPorts = new Map([
  [80, 30080],
  [443, 30443],
]);

const balancerName = ({ blueprint, serviceUid }: Cluster): string =>
  `kube-${blueprint.infraId}-${serviceUid.replaceAll('-', '')}`.slice(0, 63);

const poolName = (port: number, nodePort: number): string => `tcp-${port}-${nodePort}`;

/** The cloud controller manager's balancer for the router's Service. */
export async function reconcileIngressBalancer(context: Context): Outcome {
  const { simulation, cluster } = context;
  const name = balancerName(cluster);
  const rest = await login(context, 'cloud-controller-manager');
  const balancer = await findBalancer(rest, name);
  if (!balancer) await createBalancer(rest, cluster);
  if (balancer?.provisioning_status !== 'active') return `load balancer ${name} is not active yet`;

  const role = cluster.blueprint.machineSets.some(({ replicas }) => replicas > 0) ? 'worker' : 'master';
  const addresses = simulation.running({ clusterId: cluster.id, role }).map(({ address }) => address);
  if (addresses.length === 0) return 'there is no node for the router to run on';
  const pools = await poolsOf(rest, balancer);
  for (const [published, port] of routerPorts) {
    const wanted = poolName(published, port);
    const pool = found(
      pools.find((each) => each.name === wanted),
      `pool ${wanted} of ${name}`,
    );
    if (isDeepStrictEqual(new Set(pool.members.map(({ target }) => target.address)), new Set(addresses))) continue;
    const members = addresses.map((address) => ({ port, target: { address } }));
    await rest.call('IS_NG_API', membersPath(balancer, pool), { method: 'PUT', body: { members } });
    return `load balancer ${name} is taking in the nodes`;
  }
  return undefined;
}

async function createBalancer(rest: Rest, cluster: Cluster): Promise<void> {
  const { g2ResourceGroupName, g2VpcName, g2VpcSubnetNames } = cluster.blueprint.cloudConfig;
  const all = await rest.list<Named & { vpc: Named }>('IS_NG_API', '/subnets', 'subnets');
  const subnets = all.filter(({ name, vpc }) => vpc.name === g2VpcName && g2VpcSubnetNames.split(',').includes(name));
  if (subnets.length === 0) throw new Error(`none of the subnets ${g2VpcSubnetNames} is in VPC ${g2VpcName}`);
  const ports = [...routerPorts].map(([port, nodePort]) => ({ port, name: poolName(port, nodePort) }));
  const monitor = { type: 'tcp', delay: 5, timeout: 2, max_retries: 2 };
  // It names no security group, and so gets the VPC's default one.
  await rest.call('IS_NG_API', '/load_balancers', {
    body: {
      name: balancerName(cluster),
      is_public: !cluster.blueprint.internal,
      resource_group: { id: await findResourceGroup(rest, g2ResourceGroupName) },
      subnets: subnets.map(({ id }) => ({ id })),
      pools: ports.map(({ name }) => ({ name, algorithm: 'round_robin', protocol: 'tcp', health_monitor: monitor })),
      listeners: ports.map(({ port, name }) => ({ port, protocol: 'tcp', default_pool: { name } })),
    },
  });
}

export async function publishWildcard(context: Context): Outcome {
  const { domain, zoneId, platform } = context.cluster.blueprint;
  // The operator has no right to balancers: it reads the host name from the Service's status.
  const content = context.simulation.account.tables.balancers.find({ name: balancerName(context.cluster) })?.hostname;
  if (!content) return 'the router has no load balancer yet';
  const rest = await login(context, 'ingress');
  const name = `*.apps.${domain}`;
  if (platform.dnsInstanceCRN) return publishPrivately(rest, platform.dnsInstanceCRN, zoneId, name, content);
  const path = `/v1/${encodeURIComponent(found(platform.cisInstanceCRN, 'the CIS instance'))}/zones/${zoneId}/dns_records`;
  const { result } = await rest.call<{ result: { id: string; content: string }[] }>('CIS_API', path, {
    query: { name },
  });
  const [record] = result;
  const body = { type: 'CNAME', name, content, ttl: 120 };
  if (!record) await rest.call('CIS_API', path, { body });
  else if (record.content !== content) await rest.call('CIS_API', `${path}/${record.id}`, { method: 'PUT', body });
  return undefined;
}

async function publishPrivately(rest: Rest, crn: string, zoneId: string, name: string, cname: string): Outcome {
  const path = `/instances/${crn.split(':')[7]}/dnszones/${zoneId}/resource_records`;
  type Published = { id: string; rdata: { cname: string } };
  const [record] = await rest.list<Published>('PRIVATE_DNS_API', path, 'resource_records', { name });
  const body = { name, rdata: { cname }, ttl: 120 };
  if (!record) await rest.call('PRIVATE_DNS_API', path, { body: { ...body, type: 'CNAME' } });
  else if (record.rdata.cname !== cname)
    await rest.call('PRIVATE_DNS_API', `${path}/${record.id}`, { method: 'PUT', body });
  return undefined;
}

/** The ingress operator's canary, which calls a route from a node. The console must work for users too. */
export async function checkRoutes({ simulation, cluster }: Context): Outcome {
  const ready = ['ingress balancer', 'wildcard record'].every((task) => cluster.reports[task]?.state === 'done');
  if (!ready) return 'the router is not published yet';
  for (const port of routerPorts.keys()) simulation.connectAsUser(consoleHost(cluster), port);
  simulation.connect(found(simulation.nodes(cluster)[0], 'a node to run on'), consoleHost(cluster), 443);
  return undefined;
}
