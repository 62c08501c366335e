import { includesAny, refusal, warning } from '../../preflight.js';
import { machineRef } from '../api/machines.js';
import type { Ref } from '../api/xml.js';
import { type Check, forEach } from './check.js';

const under = (prefix: string, ...names: string[]): string[] => names.map((name) => `${prefix}.${name}`);

const attachable = 'InventoryService.Tagging.ObjectAttachable';
/** What making a machine takes, and deleting it again. */
const onMachines = [
  ...under('VirtualMachine.Inventory', 'CreateFromExisting', 'Delete'),
  ...under('VirtualMachine.Interact', 'PowerOn', 'PowerOff'),
  ...under('VirtualMachine.Config', 'AddRemoveDevice', 'AdvancedConfig', 'Annotation', 'CPUCount', 'DiskExtend'),
  ...under('VirtualMachine.Config', 'Memory', 'RemoveDisk', 'Settings', 'SwapPlacement'),
  // The bootstrap machine is a clone of a machine in the same folder.
  'VirtualMachine.Provisioning.Clone',
  attachable,
];
const onVcenter = [
  ...under('InventoryService.Tagging', 'AttachTag', 'CreateCategory', 'CreateTag', 'DeleteCategory', 'DeleteTag'),
  ...under('StorageProfile', 'View', 'Update'),
  'Cns.Searchable',
];

export const checkPrivileges: Check = async ({ vcenter, work, machines }, { tree, domains }) => {
  const { inventory } = vcenter;
  if (work.applying.length === 0) return [];
  const makesContainers = includesAny(work.applying, 'network');
  const needs = new Map<string, Set<string>>();
  const need = (id: string | undefined, privileges: string[]) =>
    id && needs.set(id, new Set([...(needs.get(id) ?? []), ...privileges]));

  for (const { domain, placement } of domains) {
    const { borrowedFolder, borrowedPoolId, rootPoolId, datastoreId, networkId, template } = placement;
    // What we make inherits from its parent.
    const folderId = borrowedFolder?.id ?? tree.machineFolder(tree.get(placement.datacenterId))?.id;
    if (makesContainers && !borrowedFolder) need(folderId, [...under('Folder', 'Create', 'Delete'), attachable]);
    if (makesContainers && !borrowedPoolId) need(rootPoolId, under('Resource', 'CreatePool', 'DeletePool'));
    if (!machines.some((machine) => machine.domain === domain.name)) continue;
    need(folderId, onMachines);
    need(borrowedPoolId ?? rootPoolId, ['Resource.AssignVMToPool']);
    need(datastoreId, ['Datastore.AllocateSpace']);
    need(networkId, ['Network.Assign']);
    const isTemplate = (await vcenter.machines.hardware(machineRef(template.id)))?.isTemplate;
    need(template.id, under('VirtualMachine.Provisioning', isTemplate ? 'DeployTemplate' : 'Clone'));
  }

  const setting = `The user ${await vcenter.login()}`;
  const lacks = async (object: Ref, privileges: string[], where: string) => {
    const missing = await inventory.missingPrivileges(object, privileges);
    return missing.length > 0 ? [`it lacks ${missing.join(', ')} on ${where}`] : [];
  };
  const [global, local] = await Promise.all([
    lacks(await inventory.rootFolder(), onVcenter, 'the vCenter'),
    forEach([...needs], async ([id, privileges]) => {
      const object = tree.get(id);
      const problems = object ? await lacks(object, [...privileges], tree.pathOf(object)) : [];
      return problems.map((problem) => refusal(setting, problem));
    }),
  ]);
  // Tags go by global permissions, of which those on the root folder are only a sign.
  return [...local, ...global.map((problem) => warning(setting, problem))];
};
