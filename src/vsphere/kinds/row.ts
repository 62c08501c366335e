import { holders, type Resource } from '../../engine/kinds.js';
import { inTheWay, judgeByTags } from '../../engine/ownership.js';
import { NotYet } from '../../wait.js';
import { isFault, notFound } from '../api/errors.js';
import type { Entity } from '../api/inventory.js';
import type { Ref } from '../api/xml.js';
import { asPattern, machineKind } from '../names.js';
import type { Tree } from '../tree.js';
import type { Holdings } from './holdings.js';

export const kinds = {
  VirtualMachine: machineKind,
  Folder: 'vsphere_folder',
  ResourcePool: 'vsphere_resource_pool',
  category: 'vsphere_tag_category',
  tag: 'vsphere_tag',
  policy: 'vsphere_vm_storage_policy',
  volume: 'vsphere_cns_volume',
};

/** The role of the machines that keep a cluster running, and so would make again what it made. */
export const nodeRole = 'node';

const passingRefusals = [
  'TaskInProgress',
  'InvalidState',
  'InvalidPowerState',
  'ResourceInUse',
  'PbmResourceInUse',
  'ConcurrentAccess',
];

/** A finding's `remove`, from a deletion. */
export const removal = (remove: () => Promise<unknown>) => () =>
  remove().then(
    (answer) => (answer instanceof NotYet ? answer : undefined),
    (error) => {
      if (isFault(error, notFound)) return undefined;
      return isFault(error, ...passingRefusals) ? new NotYet(error.message) : Promise.reject(error);
    },
  );

/** Names those of the objects that are someone else's, if any are. */
export function strangers({ everOurs }: Holdings, tree: Tree, objects: Ref[]): string | undefined {
  const known: Record<string, string> = kinds;
  const others = objects.filter(({ id }) => !everOurs.has(id));
  return holders(others.map(({ type, id }) => ({ kind: known[type] ?? type, name: tree.get(id)?.name ?? id })));
}

export const importPath = (tree: Tree, entity: Entity): string => asPattern(tree.pathOf(entity));

export const tagNamesOn = async ({ vcenter }: Holdings, object: Ref): Promise<string[]> =>
  (await vcenter.tags.tagsOn([object])).get(object.id)?.map(({ name }) => name) ?? [];

/** For `match`: what has the planned name in the planned place is ours, unless it has another owner's tag. */
export async function adopt(holdings: Holdings, object: Ref, resource: Resource): Promise<Resource> {
  const byTags = judgeByTags(await tagNamesOn(holdings, object), holdings.scope.infraId, '');
  if (byTags?.verdict === 'kept') throw inTheWay(resource, byTags.reason);
  return resource;
}
