import { at, isRecord, type Values } from '../values.js';
import type { Resource } from './api.js';
import { each, text, typed } from './soap.js';

/** The arguments that go into a reconfiguration as they are, with their place in the machine's `config`. */
const PLACES = {
  name: 'name',
  guest_id: 'guestId',
  annotation: 'annotation',
  num_cpus: 'hardware.numCPU',
  num_cores_per_socket: 'hardware.numCoresPerSocket',
  memory: 'hardware.memoryMB',
  firmware: 'firmware',
};
const FLAG_PLACES = {
  enable_disk_uuid: 'flags.diskUuidEnabled',
  efi_secure_boot_enabled: 'bootOptions.efiSecureBootEnabled',
};

export const CONFIGURED = [...Object.keys(PLACES), ...Object.keys(FLAG_PLACES), 'extra_config'];

const mapAt = (values: Values | null, name: string): Values => {
  const map = values?.[name];
  return isRecord(map) ? map : {};
};

/** Only the keys that changed are sent. A dropped one is blanked. */
function extraConfigChanges({ prior, state }: Resource): object[] {
  const [before, after] = [mapAt(prior, 'extra_config'), mapAt(state, 'extra_config')];
  return Object.keys({ ...before, ...after })
    .filter((key) => before[key] !== after[key])
    .map((key) => ({ key, value: typed('xsd:string', { '#text': after[key] ?? '' }) }));
}

/** Whatever the source had, an omitted argument is set to its default. */
export const configSpec = (machine: Resource, deviceChange: object[]): object => ({
  name: machine.get('name'),
  guestId: machine.get('guest_id'),
  annotation: machine.get('annotation'),
  flags: { diskUuidEnabled: Boolean(machine.get('enable_disk_uuid')) },
  numCPUs: machine.get('num_cpus'),
  numCoresPerSocket: machine.get('num_cores_per_socket'),
  memoryMB: machine.get('memory'),
  deviceChange,
  extraConfig: extraConfigChanges(machine),
  bootOptions: { efiSecureBootEnabled: Boolean(machine.get('efi_secure_boot_enabled')) },
  firmware: machine.get('firmware'),
});

export function needsReboot(machine: Resource): boolean {
  if (machine.changed('firmware', 'efi_secure_boot_enabled', 'scsi_type')) return true;
  // The real provider looks at `extra_config` after the others, and forgets what they needed.
  if (machine.changed('extra_config')) return Boolean(machine.get('extra_config_reboot_required'));
  return machine.changed('guest_id', 'enable_disk_uuid', 'num_cpus', 'num_cores_per_socket', 'memory');
}

export function readConfig(machine: Resource, found: Values): void {
  const config = at(found, 'config');
  for (const [name, place] of Object.entries(PLACES)) machine.set({ [name]: text(config, place) });
  for (const [name, place] of Object.entries(FLAG_PLACES)) machine.set({ [name]: text(config, place) === 'true' });
  const wanted = mapAt(machine.state, 'extra_config');
  const options = each(config, 'extraConfig').map((option) => [text(option, 'key'), text(option, 'value')] as const);
  machine.set({
    extra_config: Object.fromEntries(options.filter(([key]) => Object.hasOwn(wanted, key))),
    uuid: text(config, 'uuid'),
    change_version: text(config, 'changeVersion'),
    hardware_version: text(config, 'version').replace('vmx-', ''),
    vmx_path: text(config, 'files.vmPathName').replace(/^\[.*?\] /, ''),
  });
}
