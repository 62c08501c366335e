import type { Tables } from '../../account/operations.js';
import { diskFile, newDiskUuid, newMac } from '../builders.js';
import type { Controller, Device, Disk, Nic, Reference, VirtualMachine } from '../model.js';
import { raise, unimplemented } from '../soap/faults.js';
import { findEntity } from '../soap/method.js';
import { isA } from '../soap/schema.js';
import { descendantsOf, enclosing } from '../tree.js';

export interface Backing {
  deviceName?: string;
  datastore?: Reference;
  thinProvisioned?: boolean;
  eagerlyScrub?: boolean;
}
interface DeviceSpec {
  _type: string;
  key: number;
  controllerKey?: number;
  unitNumber?: number;
  backing?: Backing;
  connectable?: { startConnected: boolean };
  capacityInKB?: number;
  capacityInBytes?: number;
  busNumber?: number;
}
export interface DeviceChange {
  operation?: 'add' | 'remove' | 'edit';
  fileOperation?: 'create' | 'destroy' | 'replace';
  device: DeviceSpec;
}

export const isDisk = (device: Device): device is Disk => device.type === 'VirtualDisk';
export const isNic = (device: Device): device is Nic => isA(device.type, 'VirtualEthernetCard');

const invalid = (deviceIndex: number): never =>
  raise('InvalidDeviceSpec', `Invalid configuration for device '${deviceIndex}'.`, { deviceIndex });
const impossible = (deviceIndex: number): never =>
  raise('InvalidDeviceOperation', `Invalid operation for device '${deviceIndex}'.`, { deviceIndex });

const capacityOf = ({ capacityInBytes, capacityInKB = 0 }: DeviceSpec): number =>
  capacityInBytes ? capacityInBytes / 1024 : capacityInKB;

/** A standard network is chosen by its name, among those of the machine's datacenter. */
function networkFor(tables: Tables, vm: VirtualMachine, { backing }: DeviceSpec, index: number): string {
  const nearby = descendantsOf(tables, enclosing(tables, vm.hostId, 'Datacenter')?.id ?? '');
  return nearby.find(({ type, name }) => type === 'Network' && name === backing?.deviceName)?.id ?? invalid(index);
}

function freeKey(devices: Device[], first: number): number {
  return devices.some(({ key }) => key === first) ? freeKey(devices, first + 1) : first;
}

function added(tables: Tables, vm: VirtualMachine, { device, fileOperation }: DeviceChange, index: number): Device {
  const { _type: type, controllerKey, unitNumber = 0, backing = {}, busNumber = 0 } = device;
  if (isA(type, 'VirtualSCSIController')) {
    const key = 1000 + busNumber;
    if (freeKey(vm.devices, key) !== key) invalid(index);
    return { type: type as Controller['type'], key, controllerKey: 100, unitNumber: 3 + busNumber, busNumber };
  }
  if (isA(type, 'VirtualEthernetCard')) {
    const key = freeKey(vm.devices, 4000);
    const link = { networkId: networkFor(tables, vm, device, index), mac: newMac() };
    const startConnected = device.connectable?.startConnected ?? true;
    return { type: type as Nic['type'], key, controllerKey: 100, unitNumber: key - 3993, ...link, startConnected };
  }
  if (type !== 'VirtualDisk' || fileOperation !== 'create') return unimplemented(`adding an existing ${type}`);
  const datastoreId = backing.datastore ? findEntity(tables, backing.datastore, 'Datastore').id : vm.datastoreId;
  const key = freeKey(vm.devices, 2000 + unitNumber);
  return {
    ...{ type, key, controllerKey, unitNumber, capacityKb: capacityOf(device), datastoreId, uuid: newDiskUuid() },
    fileName: diskFile(tables, datastoreId, vm.name, key - 2000),
    ...{ thin: backing.thinProvisioned ?? false, eagerlyScrub: backing.eagerlyScrub ?? false },
  };
}

function edited(tables: Tables, vm: VirtualMachine, present: Device, device: DeviceSpec, index: number): Device {
  if (isNic(present)) {
    const startConnected = device.connectable?.startConnected ?? present.startConnected;
    return { ...present, networkId: networkFor(tables, vm, device, index), startConnected };
  }
  if (!isDisk(present)) return present;
  if (!device.backing || device.controllerKey === undefined) invalid(index);
  if (capacityOf(device) < present.capacityKb) impossible(index);
  const { controllerKey, unitNumber = present.unitNumber } = device;
  return { ...present, capacityKb: capacityOf(device), controllerKey, unitNumber };
}

/** The devices after the changes. A disk that is removed is only detached. */
export function changeDevices(tables: Tables, before: VirtualMachine, changes: DeviceChange[]): Device[] {
  let { devices } = before;
  const newKeys = new Map<number | undefined, number>();
  for (const [index, change] of changes.entries()) {
    const { operation, fileOperation, device } = change;
    const vm = { ...before, devices };
    if (operation === 'add') {
      const created = added(tables, vm, change, index);
      if (device.key < 0) newKeys.set(device.key, created.key);
      devices = [...devices, created];
      continue;
    }
    const present = devices.find(({ key, type }) => key === device.key && type === device._type) ?? impossible(index);
    if (isDisk(present) && present.volumeId && fileOperation) unimplemented("a file operation on a volume's disk");
    const after = operation === 'remove' ? [] : [edited(tables, vm, present, device, index)];
    devices = devices.flatMap((other) => (other === present ? after : other));
  }
  devices = devices.map((device) => ({
    ...device,
    controllerKey: newKeys.get(device.controllerKey) ?? device.controllerKey,
  }));
  const disks = devices.filter(isDisk);
  const slots = new Set(disks.map(({ controllerKey, unitNumber }) => `${controllerKey}:${unitNumber}`));
  const isConnected = (disk: Disk): boolean => devices.some(({ key }) => key === disk.controllerKey);
  if (slots.size < disks.length || !disks.every(isConnected)) invalid(0);
  return devices.toSorted((a, b) => a.key - b.key);
}
