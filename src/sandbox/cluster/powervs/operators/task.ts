import { messageOf } from '../../../../errors.js';
import type { Named } from '../../../openshift-install/powervs/lookups.js';
import { type Call, Rest } from '../../../openshift-install/powervs/rest.js';
import { found } from '../../operators.js';
import { type OperatorName, operatorSecrets, type Reference } from '../blueprint.js';
import { isExempt, reachService } from '../egress.js';
import type { Cluster, Simulation } from '../simulation.js';

export type Context = { simulation: Simulation; cluster: Cluster };

export interface Balancer extends Named {
  hostname: string;
  provisioning_status: string;
}

export interface Pool extends Named {
  members: { port: number; target: { address: string } }[];
}

export interface Instance extends Named {
  guid: string;
  state: string;
}

export interface Workspace {
  name: string;
  /** A path without a leading slash is inside the workspace's cloud instance. */
  call<T>(path: string, call?: Call): Promise<T>;
}

const powerCatalogId = 'abd259f0-9990-11e8-acc8-b9f54a8f1661';

/** The services that each operator calls, by their names among the cluster's endpoints. */
const servicesOf: Record<OperatorName, string[]> = {
  'cloud-controller-manager': ['IAM', 'ResourceController', 'ResourceManager', 'Power', 'VPC'],
  'machine-api': ['IAM', 'ResourceController', 'Power', 'VPC'],
  ingress: ['IAM', 'DNSServices'],
  'image-registry': ['IAM', 'ResourceController', 'ResourceManager', 'COS'],
  storage: ['IAM', 'Power'],
};

function checkEgress({ simulation, cluster }: Context, operator: OperatorName): void {
  const { platform, proxy } = cluster.blueprint;
  const node = found(simulation.nodes(cluster)[0], 'a node to run on');
  for (const service of servicesOf[operator]) {
    const url = platform.serviceEndpoints?.find(({ name }) => name === service)?.url;
    // Every service has its public host in this domain, and they are all reached alike.
    const host = url ? new URL(url).hostname : 'cloud.ibm.com';
    const proxied = Boolean(proxy.httpsProxy) && !isExempt(host, proxy.noProxy?.split(',') ?? []);
    reachService(simulation.account.tables, node, host, proxied);
  }
}

export async function login(context: Context, operator: OperatorName): Promise<Rest> {
  const { simulation, cluster } = context;
  checkEgress(context, operator);
  const secret = operatorSecrets[operator];
  const apiKey = cluster.blueprint.apiKeys[secret];
  if (!apiKey) throw new Error(`secret ${secret} is not in the assets`);
  return Rest.login(simulation.endpoints, apiKey).catch((error: unknown) => {
    throw new Error(`the key in secret ${secret} does not work: ${messageOf(error)}`);
  });
}

export function instancesOf(rest: Rest, catalogId: string): Promise<Instance[]> {
  return rest.list('RESOURCE_CONTROLLER_API', '/v2/resource_instances', 'resources', { resource_id: catalogId });
}

export async function findWorkspace(rest: Rest, { id, name }: Reference): Promise<Workspace> {
  const all = await instancesOf(rest, powerCatalogId);
  const hits = all.filter((instance) => (id ? instance.guid === id : instance.name === name));
  if (hits.length > 1) throw new Error(`${hits.length} workspaces are named ${name}`);
  const workspace = found(hits[0], `workspace ${id || name}`);
  const inside = `/pcloud/v1/cloud-instances/${workspace.guid}/`;
  return {
    name: workspace.name,
    call: (path, call) =>
      rest.call('PI_API', path.startsWith('/') ? path : inside + path, { ...call, headers: { CRN: workspace.crn } }),
  };
}

/** The workspace that the cloud provider config names. */
export function configuredWorkspace(rest: Rest, { blueprint: { cloudConfig } }: Cluster): Promise<Workspace> {
  return findWorkspace(rest, { id: cloudConfig.powerVSCloudInstanceID, name: cloudConfig.powerVSCloudInstanceName });
}

export async function findResourceGroup(rest: Rest, name: string): Promise<string> {
  const groups = await rest.list<Named>('RESOURCE_MANAGEMENT_API', '/v2/resource_groups', 'resources', {
    account_id: rest.accountId,
  });
  const group = groups.find((each) => each.name === name || each.id === name);
  return found(group, `resource group ${name}`).id;
}

export async function findBalancer(rest: Rest, name: string): Promise<Balancer | undefined> {
  const balancers = await rest.list<Balancer>('IS_NG_API', '/load_balancers', 'load_balancers');
  const balancer = balancers.find((each) => each.name === name);
  if (balancer?.provisioning_status === 'failed') throw new Error(`load balancer ${name} has failed`);
  return balancer;
}

export const membersPath = (balancer: Balancer, pool: Named): string =>
  `/load_balancers/${balancer.id}/pools/${pool.id}/members`;

export async function poolsOf(rest: Rest, balancer: Balancer): Promise<Pool[]> {
  const pools = await rest.list<Named>('IS_NG_API', `/load_balancers/${balancer.id}/pools`, 'pools');
  return Promise.all(
    pools.map(async (pool) => ({
      ...pool,
      members: await rest.list<Pool['members'][number]>('IS_NG_API', membersPath(balancer, pool), 'members'),
    })),
  );
}
