import { now } from '../../account/identity.js';
import { put, remove, type Tables, update } from '../../account/operations.js';
import { diskFile, hostFor, newDiskUuid, newIdentity, newMac } from '../builders.js';
import type { Device, Reference, VirtualMachine } from '../model.js';
import { invalidArgument, notFound, notSupported, onlyFields, raise, unimplemented } from '../soap/faults.js';
import { type Context, demand, findEntity, findVm, type Method, type Methods, type Target } from '../soap/method.js';
import { enclosing, referenceTo } from '../tree.js';
import { type ConfigSpec, configured, privilegesFor, requirePower } from './configure.js';
import { type Backing, isDisk, isNic } from './devices.js';
import { freeName, injectedFailure, requireIdle, startTask, type Work } from './tasks.js';

interface Location {
  datastore?: Reference;
  pool?: Reference;
  disk?: { diskId: number; datastore: Reference; diskBackingInfo?: Backing }[];
}
interface Clone extends Target {
  folder: Reference;
  name: string;
  spec: { location: Location; template: boolean; config?: ConfigSpec; powerOn: boolean };
}

/** ESXi writes these into a machine's configuration when it first runs it. */
const runtimeKeys = { softPowerOff: 'FALSE', 'vmotion.checkpointFBSize': '4194304', 'monitor.phys_bits_used': '45' };
const poweredOff = { powerState: 'poweredOff', bootTime: undefined, guest: undefined } as const;

function copyDevices(tables: Tables, source: VirtualMachine, name: string, location: Location): Device[] {
  const disks = source.devices.filter(isDisk);
  if (location.disk?.some(({ diskId }) => !disks.some(({ key }) => key === diskId)))
    invalidArgument('spec.location.disk');
  return source.devices.map((device) => {
    if (!isDisk(device)) return isNic(device) ? { ...device, mac: newMac() } : device;
    const { datastore = location.datastore, diskBackingInfo: wanted } =
      location.disk?.find(({ diskId }) => diskId === device.key) ?? {};
    const datastoreId = datastore ? findEntity(tables, datastore, 'Datastore').id : device.datastoreId;
    return {
      ...{ ...device, datastoreId, uuid: newDiskUuid(), volumeId: undefined },
      fileName: diskFile(tables, datastoreId, name, disks.indexOf(device)),
      ...(wanted && { thin: wanted.thinProvisioned ?? false, eagerlyScrub: wanted.eagerlyScrub ?? false }),
    };
  });
}

function clone({ account, tables }: Context, source: VirtualMachine, request: Clone): Work {
  const { location, template, config = {}, powerOn } = request.spec;
  onlyFields(request.spec, 'VirtualMachineCloneSpec', ['location', 'template', 'config', 'powerOn']);
  onlyFields(location, 'VirtualMachineRelocateSpec', ['datastore', 'pool', 'disk']);
  if (powerOn) unimplemented('powering on as part of a clone');
  const folder = findEntity(tables, request.folder, 'Folder');
  if (folder.holds !== 'vm') notSupported();
  const poolId =
    (location.pool ? findEntity(tables, location.pool, 'ResourcePool').id : source.poolId) ??
    invalidArgument('spec.location.pool');
  const datastoreId = location.datastore ? findEntity(tables, location.datastore, 'Datastore').id : source.datastoreId;
  const isNearby = (id: string) => enclosing(tables, id, 'Datacenter') === enclosing(tables, folder.id, 'Datacenter');
  if (!isNearby(poolId)) invalidArgument('spec.location.pool');
  if (!isNearby(datastoreId)) invalidArgument('spec.location.datastore');
  const name = freeName(tables, folder.id, request.name);
  const copy: VirtualMachine = {
    ...{ ...source, ...newIdentity(tables), ...poweredOff, name, parentId: folder.id, template, cloning: true },
    ...{ poolId: template ? undefined : poolId, hostId: hostFor(tables, poolId), datastoreId },
    devices: copyDevices(tables, source, name, location),
  };
  const busyIds = [copy.id, source.id, folder.id, poolId];
  requireIdle(tables, busyIds, true);
  const first: Work['first'] = ['vm.clone_to_listed', put('vms', { ...copy, ...configured(tables, copy, config) })];
  const work = { first, operation: 'vm.clone', name, busyIds, reserves: { parentId: folder.id, name } } as const;
  return account.faultFile.fails('vsphere_virtual_machine', name)
    ? { ...work, changes: [remove('vms', copy.id)], fault: injectedFailure }
    : { ...work, changes: [update('vms', copy.id, { cloning: false })], result: referenceTo(copy) };
}

/** A task that has a machine, which is no template, to itself. */
function machineTask<Request extends Target>(
  name: string,
  description: string,
  privileges: (vm: VirtualMachine, request: Request) => string[],
  plan: (context: Context, vm: VirtualMachine, request: Request) => Pick<Work, 'operation' | 'changes' | 'fault'>,
): Methods {
  const run = (context: Context, request: Request): Reference => {
    const vm = findVm(context.tables, request._this);
    demand(context, request._this, ...privileges(vm, request));
    const about = { name, descriptionId: `VirtualMachine.${description}`, entity: request._this, entityName: vm.name };
    return startTask(context, about, () => {
      requireIdle(context.tables, [vm.id]);
      if (vm.template) notSupported();
      return { ...plan(context, vm, request), name: vm.name, busyIds: [vm.id] };
    });
  };
  return { [name]: { on: 'VirtualMachine', run } };
}

const CloneVM_Task: Method = {
  on: 'VirtualMachine',
  run(context, request: Clone) {
    const { _this: entity, folder, spec } = request;
    const source = findVm(context.tables, entity);
    if (source.cloning) notFound(entity);
    demand(context, entity, `VirtualMachine.Provisioning.${source.template ? 'DeployTemplate' : 'Clone'}`);
    demand(context, folder, 'VirtualMachine.Inventory.CreateFromExisting', ...privilegesFor(source, spec.config ?? {}));
    demand(context, spec.location.pool ?? entity, 'Resource.AssignVMToPool');
    demand(context, spec.location.datastore ?? entity, 'Datastore.AllocateSpace');
    const about = { name: 'CloneVM_Task', descriptionId: 'VirtualMachine.clone', entity, entityName: source.name };
    return startTask(context, about, () => clone(context, source, request));
  },
};

const ShutdownGuest: Method = {
  on: 'VirtualMachine',
  run(context, { _this }: Target) {
    const vm = findVm(context.tables, _this);
    demand(context, _this, 'VirtualMachine.Interact.PowerOff');
    requireIdle(context.tables, [vm.id]);
    requirePower(vm, 'poweredOn');
    if (!vm.guest) {
      raise(
        'ToolsUnavailable',
        'Cannot complete operation because VMware Tools is not running in this virtual machine.',
      );
    }
    context.account.operations.schedule(vm, ['vm.shutdown', update('vms', vm.id, poweredOff)]);
  },
};

export const machineMethods: Methods = {
  CloneVM_Task,
  ShutdownGuest,
  ...machineTask(
    'ReconfigVM_Task',
    'reconfigure',
    (vm, { spec }: Target & { spec: ConfigSpec }) => privilegesFor(vm, spec),
    ({ tables }, vm, { spec }) => {
      const { name: wanted = vm.name } = spec;
      const name = wanted === vm.name ? wanted : freeName(tables, vm.parentId ?? '', wanted);
      const changes = [update('vms', vm.id, { ...configured(tables, vm, spec), name })];
      return { operation: 'vm.reconfigure', changes };
    },
  ),
  ...machineTask(
    'PowerOnVM_Task',
    'powerOn',
    () => ['VirtualMachine.Interact.PowerOn'],
    ({ account }, vm) => {
      requirePower(vm, 'poweredOff');
      const operation = 'vm.power_on';
      if (account.faultFile.fails('vsphere_virtual_machine.power_on', vm.name)) {
        return { operation, changes: [], fault: injectedFailure };
      }
      const extraConfig = { ...runtimeKeys, ...vm.extraConfig };
      return { operation, changes: [update('vms', vm.id, { powerState: 'poweredOn', bootTime: now(), extraConfig })] };
    },
  ),
  ...machineTask(
    'PowerOffVM_Task',
    'powerOff',
    () => ['VirtualMachine.Interact.PowerOff'],
    ({ account }, vm) => {
      requirePower(vm, 'poweredOn');
      account.operations.cancel(vm.id);
      return { operation: 'vm.power_off', changes: [update('vms', vm.id, poweredOff)] };
    },
  ),
};
