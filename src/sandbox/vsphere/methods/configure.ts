import type { Tables } from '../../account/operations.js';
import type { VirtualMachine } from '../model.js';
import { invalidArgument, onlyFields, raise } from '../soap/faults.js';
import { changeDevices, type DeviceChange, isDisk } from './devices.js';

export interface ConfigSpec {
  name?: string;
  guestId?: string;
  annotation?: string;
  tools?: object;
  flags?: { diskUuidEnabled?: boolean };
  numCPUs?: number;
  numCoresPerSocket?: number;
  memoryMB?: number;
  deviceChange?: DeviceChange[];
  extraConfig?: { key: string; value: unknown }[];
  bootOptions?: { efiSecureBootEnabled?: boolean };
  firmware?: string;
}

const implemented: (keyof ConfigSpec)[] = [
  ...(['name', 'guestId', 'annotation', 'tools', 'flags', 'numCPUs', 'numCoresPerSocket', 'memoryMB'] as const),
  ...(['deviceChange', 'extraConfig', 'bootOptions', 'firmware'] as const),
];
const fixedWhileOn = ['guestId', 'firmware', 'numCpus', 'coresPerSocket', 'memoryMb'] as const;

export function requirePower({ powerState }: VirtualMachine, requestedState: VirtualMachine['powerState']): void {
  if (powerState === requestedState) return;
  const state = powerState === 'poweredOn' ? 'Powered on' : 'Powered off';
  raise('InvalidPowerState', `The attempted operation cannot be performed in the current state (${state}).`, {
    requestedState,
    existingState: powerState,
  });
}

/** The privileges that a change needs, besides that for the operation which makes it. */
export function privilegesFor(vm: VirtualMachine, spec: ConfigSpec): string[] {
  const onDisks = (operation: DeviceChange['operation']) =>
    spec.deviceChange?.some((change) => change.operation === operation && change.device._type === 'VirtualDisk');
  const needed = {
    AdvancedConfig: spec.extraConfig,
    Annotation: (spec.annotation ?? vm.annotation) !== vm.annotation,
    CPUCount: (spec.numCPUs ?? vm.numCpus) !== vm.numCpus,
    Memory: (spec.memoryMB ?? vm.memoryMb) !== vm.memoryMb,
    Settings: spec.flags ?? spec.tools ?? spec.bootOptions,
    AddNewDisk: onDisks('add'),
    Rename: spec.name,
    EditDevice: spec.deviceChange?.some(({ operation }) => operation === 'edit'),
    DiskExtend: onDisks('edit'),
    RemoveDisk: onDisks('remove'),
    AddRemoveDevice: spec.deviceChange?.some(({ device }) => device._type !== 'VirtualDisk'),
  };
  return Object.entries(needed).flatMap(([name, is]) => (is ? `VirtualMachine.Config.${name}` : []));
}

/** The fields that the specification sets. Its `name` is left to the caller. */
export function configured(tables: Tables, vm: VirtualMachine, spec: ConfigSpec): Partial<VirtualMachine> {
  onlyFields(spec, 'VirtualMachineConfigSpec', implemented);
  const given = Object.fromEntries(spec.extraConfig?.map(({ key, value }) => [key, String(value)]) ?? []);
  const after = {
    guestId: spec.guestId ?? vm.guestId,
    firmware: spec.firmware ?? vm.firmware,
    annotation: spec.annotation ?? vm.annotation,
    numCpus: spec.numCPUs ?? vm.numCpus,
    coresPerSocket: spec.numCoresPerSocket ?? vm.coresPerSocket,
    memoryMb: spec.memoryMB ?? vm.memoryMb,
    diskUuidEnabled: spec.flags?.diskUuidEnabled ?? vm.diskUuidEnabled,
    // An empty value removes its key.
    extraConfig: Object.fromEntries(Object.entries({ ...vm.extraConfig, ...given }).filter(([, value]) => value)),
    options: {
      tools: { ...vm.options?.tools, ...spec.tools },
      flags: { ...vm.options?.flags, ...spec.flags },
      bootOptions: { ...vm.options?.bootOptions, ...spec.bootOptions },
    },
  };
  if (fixedWhileOn.some((field) => after[field] !== vm[field])) requirePower(vm, 'poweredOff');
  if (after.numCpus < 1 || after.numCpus % after.coresPerSocket !== 0) invalidArgument('spec.numCoresPerSocket');
  if (after.memoryMb < 4 || after.memoryMb % 4 !== 0) invalidArgument('spec.memoryMB');
  if (!['bios', 'efi'].includes(after.firmware)) invalidArgument('spec.firmware');
  if (after.options.bootOptions.efiSecureBootEnabled && after.firmware !== 'efi') invalidArgument('spec.bootOptions');
  if (!spec.deviceChange) return after;
  const devices = changeDevices(tables, vm, spec.deviceChange);
  const [bootBefore, bootAfter] = [vm.devices.find(isDisk), devices.find(isDisk)];
  return { ...after, devices, system: bootBefore?.uuid === bootAfter?.uuid ? vm.system : 'other' };
}
