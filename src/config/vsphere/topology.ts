import { posix } from 'node:path';
import { present } from '../fields.js';
import type { Path, Problems } from '../problems.js';
import type { GivenDomain } from './schema.js';
import type { FailureDomain } from './types.js';

export type GivenTopology = NonNullable<GivenDomain['topology']>;
export type Topology = Omit<FailureDomain, 'name' | 'region' | 'zone'>;

const mostTagIds = 10;

const cleaned = (path: string): string => posix.normalize(path).replace(/(.)\/$/, '$1');

export const datacenterNamed = (name: string): string => cleaned(`/${name}`).slice(1);

/** As in openshift-install, a bare name lies in the datacenter's folder for its kind. */
export const inventoryPath = (datacenter: string, kind: 'host' | 'datastore' | 'vm', name: string): string =>
  cleaned(name.startsWith('/') ? name : `/${datacenter}/${kind}/${name}`);

interface Context {
  /** Where a field was written, which differs in the flat form. */
  at(field: keyof GivenTopology): Path;
  /** What openshift-install lets an older config leave out. */
  optional: (keyof GivenTopology)[];
  problems: Problems;
}

const fixes = {
  datacenter: 'Name the datacenter',
  computeCluster: 'Name the compute cluster',
  datastore: 'Name the datastore',
  networks: "Name the machines' port group",
};

/** Returns nothing only if it, or the schema, has reported why. */
export function resolveTopology(given: GivenTopology, { at, optional, problems }: Context): Topology | undefined {
  const networks = present(given.networks);
  const values = { ...given, networks: networks[0] };
  for (const field of ['datacenter', 'computeCluster', 'datastore', 'networks'] as const) {
    if (values[field] || optional.includes(field) || problems.touches(at(field))) continue;
    problems.add(at(field), `is missing. ${fixes[field]}`);
  }
  if (networks.length > 1)
    problems.add([...at('networks'), 1], 'is a second network, and a machine gets one. Keep one');
  const tagIds = [...new Set(present(given.tagIDs))];
  if (tagIds.length > mostTagIds) problems.add(at('tagIDs'), `has ${tagIds.length} tags. Use at most ${mostTagIds}`);
  if (!given.datacenter) return undefined;

  const datacenter = datacenterNamed(given.datacenter);
  const pathOf = (field: 'computeCluster' | 'datastore' | 'folder', kind: 'host' | 'datastore' | 'vm') => {
    const path = given[field] && inventoryPath(datacenter, kind, given[field]);
    const home = `/${datacenter}/${kind}/`;
    if (!path || path.startsWith(home)) return path;
    return void problems.add(at(field), `is not in the datacenter. Write a path that starts with ${home}`);
  };
  const namedCluster = pathOf('computeCluster', 'host');
  const datastore = pathOf('datastore', 'datastore');
  const folder = pathOf('folder', 'vm');

  const pool = given.resourcePool && cleaned(given.resourcePool);
  const computeCluster = namedCluster ?? pool?.match(/^(.+?\/host\/.+?)\/Resources(\/|$)/)?.[1];
  const rootPool = `${computeCluster ?? `/${datacenter}/host/<cluster>`}/Resources`;
  const inCluster = `${pool}/`.startsWith(`${rootPool}/`) && rootPool.startsWith(`/${datacenter}/host/`);
  if (pool && !inCluster && !problems.touches(at('computeCluster'))) {
    const home = namedCluster ?? `/${datacenter}/host/<cluster>`;
    problems.add(at('resourcePool'), `is not in the compute cluster. Write a path that starts with ${home}/Resources`);
  }
  if (!datastore) return undefined;
  return {
    datacenter,
    computeCluster,
    datastore,
    network: networks[0],
    resourcePool: pool === rootPool ? undefined : pool,
    folder,
    template: given.template && cleaned(given.template),
    tagIds,
  };
}
