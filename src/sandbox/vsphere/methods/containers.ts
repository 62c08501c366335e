import { type Change, remove, type Tables, update } from '../../account/operations.js';
import { addFolder, addPool } from '../builders.js';
import type { Allocation, Entity } from '../model.js';
import { invalidArgument, notSupported, unimplemented } from '../soap/faults.js';
import { demand, find, findEntity, type Methods, type Target } from '../soap/method.js';
import { childrenOf, descendantsOf, enclosing, isBuiltIn, type Managed, referenceTo } from '../tree.js';
import { requirePower } from './configure.js';
import { isDisk } from './devices.js';
import { freeName, requireIdle, startTask, type Work } from './tasks.js';

type Side = 'cpuAllocation' | 'memoryAllocation';
type PoolSpec = Record<Side, Partial<Allocation>> & { scaleDescendantsShares?: string };

const sharesOfLevel: Record<string, number> = { low: 0.5, normal: 1, high: 2 };
const normalShares: Record<Side, number> = { cpuAllocation: 4000, memoryAllocation: 163840 };
const deletePrivileges: Partial<Record<Managed['type'], string>> = {
  VirtualMachine: 'VirtualMachine.Inventory.Delete',
  Folder: 'Folder.Delete',
  ResourcePool: 'Resource.DeletePool',
};

/** A new pool needs every field. An existing one keeps those that are left out. */
function allocationFrom(spec: PoolSpec, before?: Entity['allocation']): Entity['allocation'] {
  function side(name: Side): Allocation {
    const { reservation, expandableReservation, limit, shares } = { ...before?.[name], ...spec[name] };
    if (reservation === undefined || expandableReservation === undefined || limit === undefined || !shares) {
      return invalidArgument(`spec.${name}`);
    }
    const factor = sharesOfLevel[shares.level];
    const count = factor === undefined ? shares.shares : factor * normalShares[name];
    return { reservation, expandableReservation, limit, shares: { level: shares.level, shares: count } };
  }
  const scaleDescendantsShares = spec.scaleDescendantsShares ?? before?.scaleDescendantsShares ?? 'disabled';
  return { cpuAllocation: side('cpuAllocation'), memoryAllocation: side('memoryAllocation'), scaleDescendantsShares };
}

/** A machine takes its attached disks with it, volumes included. */
function removalOf(tables: Tables, object: Managed): Change[] {
  const tags = tables.tagAttachments.where({ objectId: object.id }).map(({ id }) => remove('tagAttachments', id));
  if (object.type !== 'VirtualMachine') return [remove('entities', object.id), ...tags];
  requirePower(object, 'poweredOff');
  const volumeIds = object.devices.filter(isDisk).flatMap(({ volumeId }) => volumeId ?? []);
  return [remove('vms', object.id), ...tags, ...volumeIds.map((id) => remove('cnsVolumes', id))];
}

/** A folder takes its contents with it. A pool hands them to its parent. */
function destruction(tables: Tables, object: Managed): Work {
  if (isBuiltIn(tables, object)) notSupported();
  const { id, name, parentId, type } = object;
  const doomed = [object, ...(type === 'Folder' ? descendantsOf(tables, id) : [])];
  const busyIds = doomed.map((other) => other.id);
  requireIdle(tables, busyIds);
  const heirs = [
    ...tables.vms.where({ poolId: id }).map((vm) => update('vms', vm.id, { poolId: parentId })),
    ...(type === 'ResourcePool' ? childrenOf(tables, id) : []).map((pool) => update('entities', pool.id, { parentId })),
  ];
  const changes = [...heirs, ...doomed.flatMap((other) => removalOf(tables, other))];
  return { operation: type === 'VirtualMachine' ? 'vm.destroy' : 'entity.destroy', name, busyIds, changes };
}

export const containerMethods: Methods = {
  CreateFolder: {
    on: 'Folder',
    run(context, { _this, name }: Target & { name: string }) {
      const { tables } = context;
      const { id } = findEntity(tables, _this, 'Folder');
      demand(context, _this, 'Folder.Create');
      return referenceTo(addFolder(tables, id, freeName(tables, id, name)));
    },
  },
  CreateResourcePool: {
    on: 'ResourcePool',
    run(context, { _this, name, spec }: Target & { name: string; spec: PoolSpec }) {
      const { tables } = context;
      const { id } = findEntity(tables, _this, 'ResourcePool');
      demand(context, _this, 'Resource.CreatePool');
      if (tables.entities.get(enclosing(tables, id, 'ClusterComputeResource')?.id ?? '')?.withoutDrs) notSupported();
      const allocation = allocationFrom(spec);
      return referenceTo(tables.entities.put({ ...addPool(tables, id, freeName(tables, id, name)), allocation }));
    },
  },
  UpdateConfig: {
    on: 'ResourcePool',
    run(context, { _this, name, config }: Target & { name?: string; config?: PoolSpec }) {
      const { tables } = context;
      const pool = findEntity(tables, _this, 'ResourcePool');
      demand(context, _this, 'Resource.EditPool');
      tables.entities.update(pool.id, {
        ...(config && { allocation: allocationFrom(config, pool.allocation) }),
        ...(name && name !== pool.name && { name: freeName(tables, pool.parentId ?? '', name) }),
      });
    },
  },
  Destroy_Task: {
    on: 'ManagedEntity',
    run(context, { _this }: Target) {
      const object = find(context.tables, _this);
      demand(context, _this, deletePrivileges[object.type] ?? unimplemented(`destroying a ${object.type}`));
      const about = { name: 'Destroy_Task', descriptionId: `${object.type}.destroy`, entityName: object.name };
      return startTask(context, { ...about, entity: referenceTo(object) }, () => destruction(context.tables, object));
    },
  },
};
