import { includesAny, refusal, warning } from '../../preflight.js';
import { machineRef } from '../api/machines.js';
import type { Ref } from '../api/xml.js';
import type { Check } from './check.js';

const under = (prefix: string, ...names: string[]): string[] => names.map((name) => `${prefix}.${name}`);

const attachable = 'InventoryService.Tagging.ObjectAttachable';
/** What making a machine takes, and deleting it again. */
const onMachines = [
  ...under('VirtualMachine.Inventory', 'CreateFromExisting', 'Delete'),
  ...under('VirtualMachine.Interact', 'PowerOn', 'PowerOff'),
  ...under('VirtualMachine.Config', 'AddRemoveDevice', 'AdvancedConfig', 'Annotation', 'CPUCount', 'DiskExtend'),
  ...under('VirtualMachine.Config', 'EditDevice', 'Memory', 'RemoveDisk', 'Settings'),
  // The provider sends a name and shares with every change.
  ...under('VirtualMachine.Config', 'Rename', 'Resource'),
  // The bootstrap machine is a clone of a machine in the same folder.
  'VirtualMachine.Provisioning.Clone',
  attachable,
];
/** The provider always sends a placement, and only some vCenters ask for this when it is no change. */
const perhapsOnMachines = ['VirtualMachine.Config.SwapPlacement'];
const onVcenter = [
  ...under('InventoryService.Tagging', 'AttachTag', 'CreateCategory', 'CreateTag', 'DeleteCategory', 'DeleteTag'),
  'StorageProfile.Update',
  'Cns.Searchable',
];

export const checkPrivileges: Check = async ({ vcenter, work, machines }, { tree, domains }) => {
  const { inventory } = vcenter;
  if (work.applying.length === 0) return [];
  const makesContainers = includesAny(work.applying, 'network');
  const rootFolder = await inventory.rootFolder();
  const machineFolders = new Set<string | undefined>();
  const needs = new Map<string, Set<string>>();
  const need = (id: string | undefined, privileges: string[]) =>
    id && needs.set(id, new Set([...(needs.get(id) ?? []), ...privileges]));

  for (const { domain, placement } of domains) {
    const { borrowedFolder, borrowedPoolId, rootPoolId, datastoreId, networkId, template } = placement;
    // What we make inherits from its parent.
    const folderId = borrowedFolder?.id ?? tree.machineFolder(tree.get(placement.datacenterId))?.id;
    if (makesContainers && !borrowedFolder) need(folderId, [...under('Folder', 'Create', 'Delete'), attachable]);
    if (makesContainers && !borrowedPoolId)
      need(rootPoolId, [...under('Resource', 'CreatePool', 'DeletePool'), attachable]);
    if (!machines.some((machine) => machine.domain === domain.name)) continue;
    need(folderId, onMachines);
    machineFolders.add(folderId);
    need(borrowedPoolId ?? rootPoolId, ['Resource.AssignVMToPool']);
    need(datastoreId, ['Datastore.AllocateSpace']);
    need(networkId, ['Network.Assign']);
    const isTemplate = (await vcenter.machines.hardware(machineRef(template.id)))?.isTemplate;
    need(template.id, under('VirtualMachine.Provisioning', isTemplate ? 'DeployTemplate' : 'Clone'));
  }

  const setting = `The user ${await vcenter.login()}`;
  const lacks = async (problem: typeof refusal, object: Ref | undefined, privileges: string[]) => {
    const missing = object ? await inventory.missingPrivileges(object, privileges) : [];
    const entity = tree.get(object?.id);
    const where = entity ? tree.pathOf(entity) : 'the vCenter';
    return missing.length > 0 ? [problem(setting, `it lacks ${missing.join(', ')} on ${where}`)] : [];
  };
  const problems = await Promise.all([
    ...[...needs].map(([id, privileges]) => lacks(refusal, tree.get(id), [...privileges])),
    // The provider reads the storage policy of every disk, and deletes its new clone if it may not.
    lacks(refusal, machines.length > 0 ? rootFolder : undefined, ['StorageProfile.View']),
    // Tags go by global permissions, of which those on the root folder are only a sign.
    lacks(warning, rootFolder, onVcenter),
    ...[...machineFolders].map((id) => lacks(warning, tree.get(id), perhapsOnMachines)),
  ]);
  return problems.flat();
};
