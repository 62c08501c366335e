import { isRecord, recordsOf, textAt, type Value, type Values } from '../values.js';
import type { Resource } from './api.js';
import { each, ref, text, typed, typeOf } from './soap.js';

const SCSI_TYPES: Record<string, string> = {
  pvscsi: 'ParaVirtualSCSIController',
  lsilogic: 'VirtualLsiLogicController',
  'lsilogic-sas': 'VirtualLsiLogicSASController',
};
const ADAPTER_TYPES: Record<string, string> = {
  e1000: 'VirtualE1000',
  e1000e: 'VirtualE1000e',
  vmxnet3: 'VirtualVmxnet3',
};
const NEW_CONTROLLER_KEY = -100;
const FIRST_NEW_ADAPTER_KEY = -200;

const nameIn = (types: Record<string, string>, device: Value): string | undefined =>
  Object.keys(types).find((name) => types[name] === typeOf(device));

/** The devices of these types, given a machine's properties. */
export const devicesOf = (found: Values, ...types: string[]): Values[] =>
  each(found, 'config.hardware.device')
    .filter(isRecord)
    .filter((device) => types.includes(typeOf(device)));

/** The first SCSI controller: the stand-in implements no `scsi_controller_count` but the default. */
export const controllerOf = (found: Values): Values | undefined =>
  devicesOf(found, ...Object.values(SCSI_TYPES)).find((device) => text(device, 'busNumber') === '0');

export const disksOf = (found: Values): Values[] =>
  devicesOf(found, 'VirtualDisk')
    .filter((disk) => text(disk, 'controllerKey') === text(controllerOf(found), 'key'))
    .sort((a, b) => Number(text(a, 'unitNumber')) - Number(text(b, 'unitNumber')));

const adaptersOf = (found: Values): Values[] => devicesOf(found, ...Object.values(ADAPTER_TYPES));

export const change = (operation: 'add' | 'edit' | 'remove', device: object, fileOperation?: string): object => ({
  operation,
  fileOperation,
  device,
});

/** A controller of another type than `scsi_type` is swapped without a word. */
export function controllerChanges(machine: Resource, found: Values): object[] {
  const [controller = {}, wanted = ''] = [controllerOf(found), SCSI_TYPES[machine.text('scsi_type')]];
  if (typeOf(controller) === wanted) return [];
  return [
    change('remove', controller),
    change('add', typed(wanted, { key: NEW_CONTROLLER_KEY, busNumber: 0, sharedBus: 'noSharing' })),
    ...disksOf(found).map((disk) => change('edit', { ...disk, controllerKey: NEW_CONTROLLER_KEY })),
  ];
}

/** A clone keeps none of its source's network adapters or CD-ROM drives. */
export async function peripheralChanges(machine: Resource, found: Values): Promise<object[]> {
  const added = recordsOf(machine.state.network_interface).map(async (adapter, index) => {
    const type = ADAPTER_TYPES[textAt(adapter, 'adapter_type')];
    if (!type) throw new Error(`The sandbox's provider does not implement the adapter_type ${adapter.adapter_type}`);
    const network = await machine.session.properties(ref('Network', textAt(adapter, 'network_id')), 'name');
    const backing = typed('VirtualEthernetCardNetworkBackingInfo', { deviceName: text(network, 'name') });
    return change('add', typed(type, { key: FIRST_NEW_ADAPTER_KEY - index, backing }));
  });
  const removed = [...adaptersOf(found), ...devicesOf(found, 'VirtualCdrom')];
  return [...(await Promise.all(added)), ...removed.map((device) => change('remove', device))];
}

export function readDevices(machine: Resource, found: Values): void {
  machine.set({
    scsi_type: nameIn(SCSI_TYPES, controllerOf(found) ?? null) ?? 'unknown',
    network_interface: adaptersOf(found).map((adapter) => ({
      ...machine.defaults('network_interface'),
      key: Number(text(adapter, 'key')),
      device_address: `pci:0:${text(adapter, 'unitNumber')}`,
      adapter_type: nameIn(ADAPTER_TYPES, adapter) ?? null,
      network_id: text(adapter, 'backing.network'),
      mac_address: text(adapter, 'macAddress'),
      use_static_mac: text(adapter, 'addressType') === 'manual',
    })),
  });
}
