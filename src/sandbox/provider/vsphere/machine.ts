import { posix } from 'node:path';
import { messageOf } from '../../../errors.js';
import { cleanPath } from '../plan.js';
import { at, equivalent, isUnknown, UNKNOWN, type Values } from '../values.js';
import { failing } from '../wording.js';
import { findByPath, findByUuid, locate, type Resource, type ResourceType, requireByUuid, splitAt } from './api.js';
import { controllerChanges, peripheralChanges, readDevices } from './devices.js';
import {
  adoptClonedDisks,
  checkSourceDisks,
  detachments,
  diskChanges,
  diskLocators,
  importedDisks,
  planDisks,
  readDisks,
} from './disks.js';
import { isOff, powerOn, readGuest, shutDown, waitForGuest } from './guest.js';
import { CONFIGURED, configSpec, needsReboot, readConfig } from './machine-config.js';
import { each, type Ref, ref, refAt, text } from './soap.js';
import { readTags, writeTags } from './tags.js';

/** Those that only steer the provider. */
const LOCAL = [
  'extra_config_reboot_required',
  'force_power_off',
  'shutdown_wait_timeout',
  'wait_for_guest_ip_timeout',
  'wait_for_guest_net_routable',
  'wait_for_guest_net_timeout',
];
const POWER_STATES: Record<string, string> = { poweredOn: 'on', poweredOff: 'off', suspended: 'suspended' };

const configOf = ({ session }: Resource, vm: Ref): Promise<Values> => session.properties(vm, 'config');

const sourceOf = (machine: Resource): Promise<Ref> =>
  requireByUuid(machine.session, machine.text('clone.0.template_uuid'), 'virtual machine or template');

const datastoreName = async ({ session }: Resource, id: string): Promise<string> =>
  text(
    await session.properties(ref('Datastore', id), 'name').catch(failing('error locating datastore for VM')),
    'name',
  );

const reconfigure = ({ session }: Resource, vm: Ref, spec: object) => session.task('ReconfigVM_Task', vm, { spec });

/** Firmware, controller, cores, provisioning and whether the source runs are not checked. */
async function checkSource(machine: Resource): Promise<void> {
  if (!machine.get('clone')) throw new Error("The sandbox's provider implements only machines that are clones");
  if (isUnknown(at(machine.state, 'clone.0.template_uuid'))) return;
  const source = await configOf(machine, await sourceOf(machine));
  const [given, expected] = [machine.text('guest_id'), text(source, 'config.guestId')];
  if (given !== expected) throw new Error(`invalid guest ID "${given}" for clone. Please set it to "${expected}"`);
  checkSourceDisks(machine, source);
}

async function clone(machine: Resource, datastore: string): Promise<Ref> {
  const { session } = machine;
  const pool = ref('ResourcePool', machine.text('resource_pool_id'));
  const { path } = await locate(session, pool).catch(failing(`could not find resource pool ID "${pool['#text']}"`));
  const folder = await findByPath(
    session,
    'Folder',
    posix.join(splitAt(path, 'host')[0], 'vm', machine.text('folder')),
  );
  const source = await sourceOf(machine);
  const disk = diskLocators(machine, await configOf(machine, source), datastore);
  const location = { datastore: ref('Datastore', machine.text('datastore_id')), pool, disk };
  const order = { folder, name: machine.text('name'), spec: { location, template: false, powerOn: false } };
  const cloning = session.task('CloneVM_Task', source, order, Number(machine.get('clone.0.timeout')));
  return refAt(await cloning.catch(failing('error cloning virtual machine')));
}

async function configureClone(machine: Resource, vm: Ref, datastore: string): Promise<void> {
  const cloned = await configOf(machine, vm);
  machine.id = text(cloned, 'config.uuid');
  await reconfigure(machine, vm, configSpec(machine, controllerChanges(machine, cloned)));
  const found = await configOf(machine, vm);
  adoptClonedDisks(machine, found);
  const changes = [...diskChanges(machine, found, datastore), ...(await peripheralChanges(machine, found))];
  await reconfigure(machine, vm, configSpec(machine, changes));
}

async function destroy(machine: Resource): Promise<void> {
  const vm = await requireByUuid(machine.session, machine.id);
  const found = await configOf(machine, vm);
  await shutDown(machine, vm, true);
  const deviceChange = detachments(machine, found);
  if (deviceChange.length > 0)
    await reconfigure(machine, vm, { deviceChange }).catch(failing('error detaching virtual disks'));
  await machine.session.task('Destroy_Task', vm).catch(failing('error destroying virtual machine'));
}

/** State forgets the clone even if it could not be removed. */
async function rollBack(machine: Resource, error: unknown): Promise<never> {
  const problem = `error reconfiguring virtual machine: ${messageOf(error)}`;
  await destroy(machine)
    .catch(failing(`${problem}. Additionally, there was an error removing the cloned virtual machine`))
    .finally(() => machine.set({ id: null }));
  throw new Error(problem, { cause: error });
}

async function update(machine: Resource, vm: Ref): Promise<void> {
  const found = await configOf(machine, vm);
  const datastore = await datastoreName(machine, machine.text('datastore_id'));
  const changes = [...controllerChanges(machine, found), ...diskChanges(machine, found, datastore)];
  if (changes.length === 0 && !machine.changed(...CONFIGURED)) return;
  if (needsReboot(machine)) await shutDown(machine, vm, Boolean(machine.get('force_power_off')));
  await reconfigure(machine, vm, configSpec(machine, changes));
  // Even a machine that was off before is started.
  if (!(await isOff(machine, vm))) return;
  await powerOn(machine, vm);
  await waitForGuest(machine, vm);
}

async function readDatastore(machine: Resource, found: Values): Promise<void> {
  for (const datastore of each(found, 'datastore.ManagedObjectReference')) {
    const name = await datastoreName(machine, text(datastore));
    if (text(found, 'config.files.vmPathName').startsWith(`[${name}]`)) machine.set({ datastore_id: text(datastore) });
  }
}

export const machine: ResourceType = {
  arguments: [
    ...CONFIGURED,
    ...LOCAL,
    ...['resource_pool_id', 'datastore_id', 'folder', 'replace_trigger', 'scsi_type', 'tags'],
    ...['clone.template_uuid', 'clone.timeout', 'network_interface.network_id', 'network_interface.adapter_type'],
    ...['label', 'size', 'unit_number', 'thin_provisioned', 'eagerly_scrub', 'keep_on_remove'].map(
      (it) => `disk.${it}`,
    ),
  ],
  updates: [...CONFIGURED, ...LOCAL, 'clone', 'disk', 'scsi_type', 'tags'],
  async checkPlan(it) {
    if (!it.get('network_interface')) {
      throw new Error('network_interface parameter is required when not deploying from ovf template');
    }
    planDisks(it);
    if (!it.prior) await checkSource(it);
    else if (it.get('clone') && it.get('imported')) it.set({ imported: false });
    if (it.changed('resource_pool_id')) it.set({ host_system_id: UNKNOWN });
  },
  /** The first plan after an import takes any source. */
  replacedBy({ prior, state }) {
    const [before, after] = [prior, state].map((values) => at(values, 'clone.0.template_uuid'));
    return after && !prior?.imported && !equivalent(before, after) ? ['clone'] : [];
  },
  async create(it) {
    if (!it.get('datastore_id')) throw new Error('one of datastore_id datastore_cluster_id must be specified');
    const datastore = await datastoreName(it, it.text('datastore_id'));
    const vm = await clone(it, datastore);
    await configureClone(it, vm, datastore).catch((error) => rollBack(it, error));
    await powerOn(it, vm);
    await writeTags(it, vm);
    await waitForGuest(it, vm);
  },
  async read(it) {
    const vm = await findByUuid(it.session, it.id);
    if (!vm) return false;
    const found = await it.session.properties(vm, 'config', 'runtime', 'guest', 'resourcePool', 'datastore');
    const { path } = await locate(it.session, vm);
    it.set({
      moid: text(vm),
      reboot_required: false,
      resource_pool_id: text(found, 'resourcePool'),
      folder: cleanPath(posix.dirname(splitAt(path, 'vm')[1])),
      host_system_id: text(found, 'runtime.host'),
      power_state: POWER_STATES[text(found, 'runtime.powerState')] ?? null,
    });
    await readDatastore(it, found);
    readConfig(it, found);
    readDevices(it, found);
    readDisks(it, found);
    readGuest(it, found.guest);
    await readTags(it, vm);
    return true;
  },
  async update(it) {
    const vm = await requireByUuid(it.session, it.id);
    await writeTags(it, vm);
    await update(it, vm).catch((error) => {
      // Unlike other types, a machine keeps its old state when an update fails.
      it.set(it.prior ?? {});
      throw error;
    });
  },
  delete: destroy,
  /** It cannot know `clone`, `extra_config` or `replace_trigger`. */
  async import(it) {
    const vm = await findByPath(it.session, 'VirtualMachine', it.id).catch(failing('error fetching virtual machine'));
    const found = await configOf(it, vm);
    if (text(found, 'config.template') === 'true')
      throw new Error(`VM "${it.id}" is a template and cannot be imported`);
    it.set({ ...it.defaults(), id: text(found, 'config.uuid'), imported: true, disk: importedDisks(it, found) });
  },
};
