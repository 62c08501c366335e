import type { Tables } from '../../account/operations.js';
import type { Entity, EntityType, FolderKind, Reference, Task } from '../model.js';
import { localized, notFound } from '../soap/faults.js';
import { type Context, find, type View } from '../soap/method.js';
import { isA, referenceType } from '../soap/schema.js';
import {
  childrenOf,
  descendantsOf,
  enclosing,
  entitiesBelow,
  type Managed,
  managed,
  referenceTo,
  topFolder,
} from '../tree.js';
import { machineProperties } from './machine-properties.js';

/** A property that is there but undefined is unset. One that is not there is not implemented. */
export type Properties = Record<string, unknown>;

const childTypes: Record<FolderKind, string[]> = {
  datacenter: ['Folder', 'Datacenter'],
  vm: ['Folder', 'VirtualMachine', 'VirtualApp'],
  host: ['Folder', 'ComputeResource'],
  datastore: ['Folder', 'Datastore', 'StoragePod'],
  network: ['Folder', 'Network', 'DistributedVirtualSwitch'],
};
const datastoreBytes = 64 * 1024 ** 4;

export const datastoreUrl = (id: string): string => `ds:///vmfs/volumes/${id}/`;

const ofType = (objects: Managed[], type: Managed['type']): Reference[] =>
  objects.filter((object) => object.type === type).map(referenceTo);

/** Every host reaches all the datastores and networks of its datacenter. */
function reachable(tables: Tables, { id }: Entity): Properties {
  const nearby = entitiesBelow(tables, enclosing(tables, id, 'Datacenter')?.id ?? id);
  return { datastore: ofType(nearby, 'Datastore'), network: ofType(nearby, 'Network') };
}

function usedBytes(tables: Tables, datastoreId: string): number {
  return tables.vms
    .all()
    .flatMap(({ devices }) => devices.filter((device) => device.type === 'VirtualDisk'))
    .reduce((sum, disk) => sum + (disk.datastoreId === datastoreId ? disk.capacityKb * 1024 : 0), 0);
}

const byType: Record<EntityType, (tables: Tables, entity: Entity) => Properties> = {
  Folder: (tables, { id, holds = 'vm' }) => ({
    childType: childTypes[holds],
    childEntity: childrenOf(tables, id).map(referenceTo),
  }),
  Datacenter(tables, datacenter) {
    const folders = (['vm', 'host', 'datastore', 'network'] as const).map((kind) => [
      `${kind}Folder`,
      { type: 'Folder', value: topFolder(tables, datacenter.id, kind)?.id },
    ]);
    return { ...Object.fromEntries(folders), ...reachable(tables, datacenter) };
  },
  ClusterComputeResource: (tables, cluster) => ({
    resourcePool: ofType(childrenOf(tables, cluster.id), 'ResourcePool')[0],
    host: ofType(childrenOf(tables, cluster.id), 'HostSystem'),
    configuration: { drsConfig: { enabled: !cluster.withoutDrs } },
    ...reachable(tables, cluster),
  }),
  HostSystem: reachable,
  ResourcePool: (tables, pool) => ({
    owner: referenceTo(enclosing(tables, pool.id, 'ClusterComputeResource') ?? pool),
    resourcePool: childrenOf(tables, pool.id).map(referenceTo),
    vm: tables.vms.where({ poolId: pool.id }).map(referenceTo),
    config: { entity: referenceTo(pool), ...pool.allocation },
  }),
  Datastore: (tables, datastore) => ({
    summary: {
      ...{ datastore: referenceTo(datastore), name: datastore.name, url: datastoreUrl(datastore.id), type: 'VMFS' },
      ...{ capacity: datastoreBytes, freeSpace: datastoreBytes - usedBytes(tables, datastore.id), accessible: true },
    },
  }),
  StoragePod: () => ({}),
  Network: () => ({}),
};

function taskInfo(task: Task): object {
  const { id, name, descriptionId, entity, entityName, state, startedAt, result, fault, userName } = task;
  return {
    ...{ key: id, task: { type: 'Task', value: id }, name, descriptionId, entity, entityName, state },
    ...{ cancelled: false, cancelable: false, queueTime: startedAt, startTime: startedAt, eventChainId: 0 },
    reason: { _type: 'TaskReasonUser', userName },
    error: fault && localized(fault),
    result: result && { _type: referenceType, ...result },
  };
}

function contentsOf(tables: Tables, { container, type, recursive }: View): Reference[] {
  const contents = (recursive ? descendantsOf : childrenOf)(tables, container.value);
  const pools = new Set([container.value, ...(recursive ? contents.map(({ id }) => id) : [])]);
  const inPools = tables.vms.all().filter(({ poolId }) => poolId && pools.has(poolId));
  return [...new Set([...contents, ...inPools])]
    .filter((object) => type.length === 0 || type.some((wanted) => isA(object.type, wanted)))
    .map(referenceTo);
}

export function propertiesOf({ tables, session }: Context, reference: Reference): Properties {
  if (reference.type === 'Task') return { info: taskInfo(tables.tasks.get(reference.value) ?? notFound(reference)) };
  if (reference.type === 'ContainerView') {
    const view = session().views.get(reference.value) ?? notFound(reference);
    return { ...view, view: contentsOf(tables, view) };
  }
  const object = find(tables, reference);
  const parent = managed(tables, object.parentId);
  return {
    name: object.name,
    parent: parent && referenceTo(parent),
    recentTask: tables.tasks
      .all()
      .flatMap(({ id, entity }) => (entity.value === object.id ? { type: 'Task', value: id } : [])),
    ...(object.type === 'VirtualMachine' ? machineProperties(tables, object) : byType[object.type](tables, object)),
  };
}
