import { randomUUID } from 'node:crypto';
import { hex, now } from '../account/identity.js';
import type { Tables } from '../account/operations.js';
import type { Allocation, Disk, Entity, EntityType, FolderKind, VirtualMachine } from './model.js';
import { enclosing, nextId, rootFolderId } from './tree.js';

const idPrefixes: Record<EntityType, string> = {
  Folder: 'group-',
  Datacenter: 'datacenter-',
  ClusterComputeResource: 'domain-c',
  HostSystem: 'host-',
  ResourcePool: 'resgroup-',
  Datastore: 'datastore-',
  StoragePod: 'group-p',
  Network: 'network-',
};
const folderLetters: Record<FolderKind, string> = { datacenter: 'd', vm: 'v', host: 'h', datastore: 's', network: 'n' };

/** Each of the builders returns the object that already has that name in that place, if there is one. */
export function addEntity(tables: Tables, entity: Omit<Entity, 'id'>): Readonly<Entity> {
  const { type, parentId, name, holds } = entity;
  return (
    tables.entities.find({ type, parentId, name }) ??
    tables.entities.put({ ...entity, id: nextId(tables, idPrefixes[type] + (holds ? folderLetters[holds] : '')) })
  );
}

export const addFolder = (tables: Tables, parentId: string, name: string): Readonly<Entity> =>
  addEntity(tables, { type: 'Folder', parentId, name, holds: tables.entities.get(parentId)?.holds ?? 'vm' });

const unlimited = (shares: number): Allocation => ({
  reservation: 0,
  expandableReservation: true,
  limit: -1,
  shares: { shares, level: 'normal' },
});

export function addPool(tables: Tables, parentId: string, name: string): Readonly<Entity> {
  const allocation = { cpuAllocation: unlimited(4000), memoryAllocation: unlimited(163840) };
  return addEntity(tables, {
    type: 'ResourcePool',
    parentId,
    name,
    allocation: { ...allocation, scaleDescendantsShares: 'disabled' },
  });
}

export function addRootFolder(tables: Tables): Readonly<Entity> {
  const root = { type: 'Folder', name: 'Datacenters', parentId: undefined, holds: 'datacenter' } as const;
  return tables.entities.get(rootFolderId) ?? tables.entities.put({ ...root, id: rootFolderId });
}

export function addDatacenter(tables: Tables, parentId: string, name: string): Readonly<Entity> {
  const datacenter = addEntity(tables, { type: 'Datacenter', parentId, name });
  for (const holds of ['vm', 'host', 'datastore', 'network'] as const) {
    addEntity(tables, { type: 'Folder', parentId: datacenter.id, name: holds, holds });
  }
  return datacenter;
}

export function addCluster(tables: Tables, parentId: string, name: string): Readonly<Entity> {
  const cluster = addEntity(tables, { type: 'ClusterComputeResource', parentId, name });
  addEntity(tables, { type: 'HostSystem', parentId: cluster.id, name: `esxi-${cluster.id}.example.test` });
  addPool(tables, cluster.id, 'Resources');
  return cluster;
}

export const newMac = (): string => `00:50:56:${`8${hex(5)}`.replace(/(..)(?!$)/g, '$1:')}`;
export const newDiskUuid = (): string => `6000C29${randomUUID().slice(7)}`;

export const diskFile = (tables: Tables, datastoreId: string, vmName: string, index: number): string =>
  `[${tables.entities.get(datastoreId)?.name}] ${vmName}/${vmName}${index === 0 ? '' : `_${index}`}.vmdk`;

export function hostFor(tables: Tables, poolId: string | undefined): string {
  const parentId = enclosing(tables, poolId, 'ClusterComputeResource')?.id;
  return tables.entities.find({ type: 'HostSystem', parentId })?.id ?? '';
}

export const newIdentity = (tables: Tables) => ({
  id: nextId(tables, 'vm-'),
  uuid: `42${randomUUID().slice(2)}`,
  instanceUuid: `50${randomUUID().slice(2)}`,
  createdAt: now(),
});

export type VmOptions = Pick<VirtualMachine, 'name' | 'parentId'> & Partial<VirtualMachine> & { networkId?: string };

/** By default a machine as RHCOS's OVA makes it, powered off, on the first pool, datastore and network. */
export function addVm(tables: Tables, options: VmOptions): Readonly<VirtualMachine> {
  const first = (type: EntityType): string => tables.entities.find({ type })?.id ?? '';
  const { networkId = first('Network'), datastoreId = first('Datastore'), ...given } = options;
  const poolId = given.poolId ?? first('ResourcePool');
  const disk: Disk = {
    ...{ type: 'VirtualDisk', key: 2000, controllerKey: 1000, unitNumber: 0, capacityKb: 16 * 1024 ** 2, datastoreId },
    ...{ fileName: diskFile(tables, datastoreId, given.name, 0), uuid: newDiskUuid(), thin: true, eagerlyScrub: false },
  };
  const onBus = (unitNumber: number) => ({ controllerKey: 100, unitNumber });
  return (
    tables.vms.find({ name: given.name, parentId: given.parentId }) ??
    tables.vms.put({
      ...newIdentity(tables),
      ...{ type: 'VirtualMachine', template: false, cloning: false, hostId: hostFor(tables, poolId), datastoreId },
      ...{ guestId: 'rhel8_64Guest', firmware: 'efi', version: 'vmx-15', system: 'coreos', annotation: '' },
      ...{ numCpus: 2, coresPerSocket: 1, memoryMb: 4096, diskUuidEnabled: false, extraConfig: {} },
      ...{ powerState: 'poweredOff', bootTime: undefined, guest: undefined },
      devices: [
        { type: 'ParaVirtualSCSIController', key: 1000, ...onBus(3), busNumber: 0 },
        disk,
        { type: 'VirtualVmxnet3', key: 4000, ...onBus(7), networkId, mac: newMac(), startConnected: true },
      ],
      ...given,
      poolId: given.template ? undefined : poolId,
    })
  );
}
