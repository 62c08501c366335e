import type { FailureDomain } from '../config/vsphere/types.js';
import { allOrEveryError, ExitCode, InstallerError, listed } from '../errors.js';
import { suggest } from '../suggest.js';
import type { Entity } from './api/inventory.js';
import { describeTemplate, type Template } from './template.js';
import { readTree, type Tree, unescaped } from './tree.js';
import type { Vcenter } from './vcenter.js';

/** A failure domain, with the template that it uses. */
export type Domain = FailureDomain & { template: string };

/** What vCenter calls the objects of a failure domain. */
export interface Placement {
  name: string;
  datacenterId: string;
  rootPoolId: string;
  datastoreId: string;
  networkId: string;
  /** `path` starts below the datacenter's folder for machines. */
  borrowedFolder?: { id: string; path: string } | undefined;
  /** The root pool, where the compute cluster can have no other. */
  borrowedPoolId?: string | undefined;
  template: Template;
}

export interface Located {
  tree: Tree;
  domains: { domain: Domain; placement: Placement }[];
}

const networkTypes = ['Network', 'DistributedVirtualPortgroup', 'OpaqueNetwork'];

export const lookUpPlacement = async (vcenter: Vcenter, domains: Domain[]): Promise<Placement[]> =>
  (await locate(vcenter, domains)).domains.map(({ placement }) => placement);

export async function locate(vcenter: Vcenter, domains: Domain[]): Promise<Located> {
  const tree = await readTree(vcenter);
  const located = domains.map(async (domain) => ({ domain, placement: await place(vcenter, tree, domain) }));
  return { tree, domains: await allOrEveryError(located) };
}

async function place(vcenter: Vcenter, tree: Tree, domain: Domain): Promise<Placement> {
  const refuse = (problem: string) => new InstallerError(ExitCode.config, `Failure domain ${domain.name}: ${problem}`);
  const ofType = (...types: string[]) => tree.entities.filter(({ type }) => types.includes(type));
  const below = (top: Entity | undefined, all: Entity[]) =>
    all.filter((each) => top && tree.lineage(each).includes(top));

  /** Of several with one name, or of all if none is named, `preferred` may settle which is meant. */
  async function pick(what: string, typed: string | undefined, among: Entity[], preferred = (_: Entity) => true) {
    const all = typed ? matching(tree, typed, among) : among;
    const [found, ...others] = all.some(preferred) ? all.filter(preferred) : all;
    if (found && others.length === 0) return found;
    const named = typed ? `${what} ${JSON.stringify(typed)}` : what;
    if (!found) throw refuse(`${vcenter.server} shows no ${named}${typed ? hint(tree, typed, among) : ''}`);
    const paths = [found, ...others].map((each) => tree.pathOf(each));
    throw refuse(listed(`there is more than one ${named}. Name one of:`, paths));
  }

  const datacenter = await pick('datacenter', domain.datacenter, ofType('Datacenter'));
  const clusters = below(datacenter, ofType('ClusterComputeResource', 'ComputeResource'));
  const cluster = await pick('compute cluster', domain.computeCluster, clusters);
  const reach = new Set((await vcenter.inventory.reach(cluster)).map(({ id }) => id));
  async function connected(what: string, typed: string | undefined, types: string[]): Promise<Entity> {
    const found = await pick(what, typed, below(datacenter, ofType(...types)), ({ id }) => reach.has(id));
    if (reach.has(found.id)) return found;
    throw refuse(`no host of ${tree.pathOf(cluster)} is connected to the ${what} ${tree.pathOf(found)}`);
  }

  const datastores = below(datacenter, ofType('Datastore'));
  const [pod] = matching(tree, domain.datastore, below(datacenter, ofType('StoragePod')));
  if (pod && matching(tree, domain.datastore, datastores).length === 0) {
    const paths = below(pod, datastores).map((each) => tree.pathOf(each));
    throw refuse(listed(`${tree.pathOf(pod)} is a datastore cluster, which OpenShift cannot use. Name one of:`, paths));
  }

  const machineRoot = tree.machineFolder(datacenter);
  const pools = below(cluster, ofType('ResourcePool'));
  const isLocal = (machine: Entity) => tree.datacenterOf(machine) === datacenter;
  const [rootPool, datastore, network, folder, pool, template] = await allOrEveryError([
    pick('resource pool', `${tree.pathOf(cluster)}/Resources`, pools),
    connected('datastore', domain.datastore, ['Datastore']),
    connected('network', domain.network, networkTypes),
    domain.folder ? pick('folder', domain.folder, below(machineRoot, ofType('Folder'))) : undefined,
    domain.resourcePool ? pick('resource pool', domain.resourcePool, pools) : undefined,
    pick('template', domain.template, ofType('VirtualMachine'), isLocal).then((each) =>
      describeTemplate(vcenter, each),
    ),
  ]);
  const makesPool = (pool ?? rootPool) === rootPool && (await vcenter.inventory.takesPools(cluster));
  const rootPath = `${tree.pathOf(datacenter)}/vm/`;
  return {
    name: domain.name,
    datacenterId: datacenter.id,
    rootPoolId: rootPool.id,
    datastoreId: datastore.id,
    networkId: network.id,
    ...(folder && { borrowedFolder: { id: folder.id, path: tree.pathOf(folder).slice(rootPath.length) } }),
    ...(!makesPool && { borrowedPoolId: (pool ?? rootPool).id }),
    template,
  };
}

/**
 * Those with this whole path, or else those whose paths end so. A `/` in a name may be typed as it is, or escaped.
 * A bare name in the flat config has become /DC/host/NAME or the like, and may be in any folder below.
 */
function matching(tree: Tree, typed: string, among: Entity[]): Entity[] {
  const wanted = `/${typed.split('/').filter(Boolean).join('/')}`;
  const [, top, name] = /^(\/.+\/(?:host|datastore|vm))(\/[^/]+)$/.exec(wanted) ?? [];
  const tests = [
    (path: string) => path === wanted,
    (path: string) => path.endsWith(wanted),
    (path: string) => name !== undefined && path.includes(`${top}/`) && path.endsWith(name),
  ];
  const paths = among.map((entity) => ({ entity, path: tree.pathOf(entity) }));
  const found = tests.map((test) => paths.filter(({ path }) => test(path) || test(unescaped(path))));
  return found.find((some) => some.length > 0)?.map(({ entity }) => entity) ?? [];
}

const mostListed = 5;

function hint(tree: Tree, typed: string, among: Entity[]): string {
  const known = among.map((entity) => (typed.startsWith('/') ? tree.pathOf(entity) : unescaped(entity.name)));
  const close = suggest(typed, known);
  if (close) return `. Did you mean ${JSON.stringify(close)}?`;
  return known.length > 0 && known.length <= mostListed ? `. It has ${known.join(', ')}` : '';
}
