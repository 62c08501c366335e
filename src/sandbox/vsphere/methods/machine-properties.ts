import { contains } from '../../account/cidr.js';
import type { Tables } from '../../account/operations.js';
import type { Device, Disk, Nic, VirtualMachine } from '../model.js';
import { isDisk, isNic } from './devices.js';
import type { Properties } from './properties.js';

const described = (label: string) => ({ deviceInfo: { label, summary: label } });
const datastoreOf = ({ datastoreId }: { datastoreId: string }) => ({ type: 'Datastore', value: datastoreId });

const showDisk = (disk: Disk, number: number) => ({
  ...described(`Hard disk ${number}`),
  backing: {
    ...{ _type: 'VirtualDiskFlatVer2BackingInfo', fileName: disk.fileName, datastore: datastoreOf(disk) },
    ...{ diskMode: 'persistent', split: false, writeThrough: false, uuid: disk.uuid, sharing: 'sharingNone' },
    ...{ thinProvisioned: disk.thin, eagerlyScrub: disk.eagerlyScrub },
  },
  capacityInKB: disk.capacityKb,
  capacityInBytes: disk.capacityKb * 1024,
  vDiskId: disk.volumeId === undefined ? undefined : { id: disk.volumeId },
});

const showNic = (tables: Tables, vm: VirtualMachine, nic: Nic) => ({
  ...described(`Network adapter ${nic.key - 3999}`),
  backing: {
    _type: 'VirtualEthernetCardNetworkBackingInfo',
    deviceName: tables.entities.get(nic.networkId)?.name ?? '',
    network: { type: 'Network', value: nic.networkId },
  },
  connectable: {
    startConnected: nic.startConnected,
    allowGuestControl: true,
    connected: nic.startConnected && vm.powerState === 'poweredOn',
  },
  addressType: 'assigned',
  macAddress: nic.mac,
});

function showDevice(tables: Tables, vm: VirtualMachine, device: Device): object {
  const { type: _type, key, controllerKey, unitNumber } = device;
  const common = { _type, key, controllerKey, unitNumber };
  if (isDisk(device)) return { ...common, ...showDisk(device, vm.devices.filter(isDisk).indexOf(device) + 1) };
  if (isNic(device)) return { ...common, ...showNic(tables, vm, device) };
  return {
    ...{ ...common, ...described(`SCSI controller ${device.busNumber}`), busNumber: device.busNumber },
    device: vm.devices.filter((other) => other.controllerKey === key).map((other) => other.key),
    ...{ hotAddRemove: true, sharedBus: 'noSharing', scsiCtlrUnitNumber: 7 },
  };
}

function configOf(tables: Tables, vm: VirtualMachine): object {
  const { name, version, uuid, instanceUuid, template, guestId, annotation, firmware, createdAt, options } = vm;
  const bus = { _type: 'VirtualPCIController', key: 100, ...described('PCI controller 0'), busNumber: 0 };
  return {
    ...{ name, version, uuid, instanceUuid, template, guestId, annotation, firmware, createDate: createdAt },
    ...{ changeVersion: createdAt, modified: '1970-01-01T00:00:00Z', guestFullName: guestId, alternateGuestName: '' },
    // A new name does not reach the files.
    files: { vmPathName: vm.devices.find(isDisk)?.fileName.replace(/vmdk$/, 'vmx') },
    tools: { toolsUpgradePolicy: 'manual', syncTimeWithHost: false, ...options?.tools },
    flags: { ...options?.flags, diskUuidEnabled: vm.diskUuidEnabled },
    bootOptions: { efiSecureBootEnabled: false, ...options?.bootOptions },
    defaultPowerOps: {},
    hardware: {
      ...{ numCPU: vm.numCpus, numCoresPerSocket: vm.coresPerSocket, memoryMB: vm.memoryMb },
      device: [bus, ...vm.devices.map((device) => showDevice(tables, vm, device))],
    },
    extraConfig: Object.entries(vm.extraConfig).map(([key, value]) => ({ key, value })),
  };
}

function guestOf(tables: Tables, { guest, devices }: VirtualMachine): object {
  if (!guest) return { toolsRunningStatus: 'guestToolsNotRunning', guestState: 'notRunning', net: [], ipStack: [] };
  const { ipAddress } = guest;
  const site = tables.siteNetworks.all().find(({ id }) => contains(id, `${ipAddress}/32`));
  const ipConfig = { ipAddress: [{ ipAddress, prefixLength: Number(site?.id.split('/')[1] ?? 32) }] };
  const route = site && { network: '0.0.0.0', prefixLength: 0, gateway: { ipAddress: site.gateway, device: '0' } };
  const net = devices.filter(isNic).map(({ key, mac, networkId }) => ({
    ...{ network: tables.entities.get(networkId)?.name, macAddress: mac, connected: true, deviceConfigId: key },
    ...{ ipAddress: [ipAddress], ipConfig },
  }));
  const ipStack = [{ ipRouteConfig: { ipRoute: route } }];
  return { ...guest, toolsRunningStatus: 'guestToolsRunning', guestState: 'running', net, ipStack };
}

export const machineProperties = (tables: Tables, vm: VirtualMachine): Properties => ({
  config: vm.cloning ? undefined : configOf(tables, vm),
  runtime: {
    ...{ host: { type: 'HostSystem', value: vm.hostId }, connectionState: 'connected', powerState: vm.powerState },
    ...{ bootTime: vm.bootTime, toolsInstallerMounted: false, numMksConnections: 0 },
  },
  guest: guestOf(tables, vm),
  resourcePool: vm.poolId === undefined ? undefined : { type: 'ResourcePool', value: vm.poolId },
  datastore: [datastoreOf(vm)],
  network: vm.devices.filter(isNic).map(({ networkId }) => ({ type: 'Network', value: networkId })),
});
