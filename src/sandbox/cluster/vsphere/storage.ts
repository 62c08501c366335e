import { randomUUID } from 'node:crypto';
import type { Tables } from '../../account/operations.js';
import { newDiskUuid } from '../../vsphere/builders.js';
import type { CnsVolume, Disk, VirtualMachine } from '../../vsphere/model.js';
import { addCategory, addTag, attachTag } from '../../vsphere/tags.js';
import { findByPath } from '../../vsphere/tree.js';
import { found } from '../operators.js';
import type { Context } from './simulation.js';

const description = 'Added by openshift-install do not remove';
const associableTypes = ['Datastore', 'Folder', 'ResourcePool', 'StoragePod', 'VirtualMachine'].map(
  (type) => `urn:vim25:${type}`,
);
const policyName = (infraId: string): string => `openshift-storage-policy-${infraId}`;
const datastoreAt = (tables: Tables, path = ''): string => found(findByPath(tables, path), `datastore ${path}`).id;

/** The CSI driver's operator tags the datastores, and makes a policy that selects them. */
export function reconcileStoragePolicy({ simulation, cluster }: Context): undefined {
  const { tables } = simulation.account;
  const { infraId, datastores } = cluster.blueprint;
  const category = { name: `openshift-${infraId}`, description, cardinality: 'SINGLE' as const, associableTypes };
  const { id: categoryId } = tables.tagCategories.find({ name: category.name }) ?? addCategory(tables, category);
  const tag =
    tables.tags.find({ categoryId, name: infraId }) ?? addTag(tables, { categoryId, name: infraId, description });
  for (const path of datastores) attachTag(tables, tag.id, datastoreAt(tables, path));
  const name = policyName(infraId);
  if (!tables.storagePolicies.find({ name })) tables.storagePolicies.put({ id: randomUUID(), name, description: '' });
}

/** Two claims, as workloads would make them: one in use on a node and one not. */
export function provisionVolumes({ simulation, cluster }: Context): string | undefined {
  const { tables } = simulation.account;
  const { infraId: clusterId, datastores } = cluster.blueprint;
  const vm = tables.vms.get(simulation.schedulable(cluster).at(-1)?.id ?? '');
  if (!vm) return 'there is no node to attach a volume to';
  const datastoreId = datastoreAt(tables, datastores[0]);
  const storagePolicyId = tables.storagePolicies.find({ name: policyName(clusterId) })?.id;
  const provision = (id: string) =>
    tables.cnsVolumes.put({ id, name: `pvc-${id}`, clusterId, datastoreId, capacityMb: 20 * 1024, storagePolicyId });
  provision(cluster.volumeUids.detached);
  tables.vms.update(vm.id, { devices: [...vm.devices, diskFor(tables, vm, provision(cluster.volumeUids.attached))] });
  return undefined;
}

function diskFor(tables: Tables, { devices }: VirtualMachine, { id, datastoreId, capacityMb }: CnsVolume): Disk {
  const last = found(
    devices.findLast(({ type }) => type === 'VirtualDisk'),
    'a disk controller',
  );
  return {
    type: 'VirtualDisk',
    key: last.key + 1,
    controllerKey: last.controllerKey,
    unitNumber: (last.unitNumber ?? 0) + 1,
    capacityKb: capacityMb * 1024,
    datastoreId,
    fileName: `[${tables.entities.get(datastoreId)?.name}] fcd/${id.replaceAll('-', '')}.vmdk`,
    uuid: newDiskUuid(),
    thin: true,
    eagerlyScrub: false,
    volumeId: id,
  };
}
