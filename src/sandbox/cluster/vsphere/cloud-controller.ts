import { tagsOn } from '../../vsphere/tags.js';
import { lineageOf, pathOf } from '../../vsphere/tree.js';
import { mayLogIn } from '../../vsphere/users.js';
import type { Cluster, Guest, Simulation } from './simulation.js';

/** Why the cloud controller manager cannot initialise a node, if it cannot. */
export function initialisationProblem(
  { account: { tables } }: Simulation,
  { blueprint }: Cluster,
  { id }: Guest,
): string | undefined {
  const { login, folders, labels } = blueprint;
  if (!mayLogIn(tables, login.user, login.password))
    return `${login.server} refuses the login in kube-system/vsphere-creds`;
  const vm = tables.vms.get(id);
  if (!vm?.parentId) return 'its machine is gone';
  if (!vm.diskUuidEnabled && vm.extraConfig['disk.EnableUUID']?.toUpperCase() !== 'TRUE') {
    return `${vm.name} does not have disk.EnableUUID`;
  }
  const folder = pathOf(tables, vm.parentId);
  if (!folders.some((each) => each.replace(/\/$/, '') === folder)) {
    return `${vm.name} is in ${folder}, and the cluster looks in ${[...new Set(folders)].join(' and ')}`;
  }
  const categories = lineageOf(tables, vm.hostId)
    .flatMap((object) => tagsOn(tables, object.id))
    .map(({ categoryId }) => tables.tagCategories.get(categoryId)?.name);
  const lacking = Object.values(labels ?? {}).find((category) => !categories.includes(category));
  return lacking && `nothing above the host of ${vm.name} has a tag of the category ${lacking}`;
}
