import type { Tables } from '../../account/operations.js';
import { base64 } from '../../openshift-install/assets.js';
import { randomLetters } from '../../openshift-install/random.js';
import { addVm } from '../../vsphere/builders.js';
import { findByPath } from '../../vsphere/tree.js';
import { found } from '../operators.js';
import type { MachineTemplate } from './blueprint.js';
import type { Context } from './simulation.js';

/** Machines that were left in the manifests: masters are adopted by name, and those never seen are made. */
export function reconcileMasters({ simulation, cluster }: Context): undefined {
  const { tables } = simulation.account;
  const { masters } = cluster.blueprint;
  for (const { name, template } of masters) {
    if (!cluster.adoptedMasters.includes(name) && !tables.vms.find({ name })) clone(tables, name, template);
  }
  simulation.clusters.update(cluster.id, { adoptedMasters: masters.map(({ name }) => name) });
}

export function checkControlPlaneSet({ cluster: { blueprint } }: Context): undefined {
  if (blueprint.hasControlPlaneSet && blueprint.masters.length === 0)
    throw new Error('No ready control plane machines found');
}

/** A MachineSet that was left in makes workers of its own, which wait for DHCP for ever. */
export function reconcileWorkers({ simulation, cluster }: Context): string | undefined {
  const { tables } = simulation.account;
  const names = cluster.blueprint.machineSets.flatMap(({ name, replicas, template }) => {
    const made = tables.vms.all().flatMap((vm) => (vm.name.replace(/-\w{5}$/, '') === name ? vm.name : []));
    while (made.length < replicas) made.push(clone(tables, `${name}-${randomLetters(5)}`, template));
    return made;
  });
  return names.length > 0 ? `not yet nodes: ${names.join(', ')}` : undefined;
}

function clone(tables: Tables, name: string, { template, workspace, userData }: MachineTemplate): string {
  const source = template.startsWith('/') ? findByPath(tables, template) : tables.vms.find({ name: template });
  if (source?.type !== 'VirtualMachine') throw new Error(`Machine ${name} has failed: template ${template} not found`);
  const idOf = (path: string) => found(findByPath(tables, path), path).id;
  addVm(tables, {
    name,
    parentId: idOf(workspace.folder),
    poolId: idOf(workspace.resourcePool),
    firmware: source.firmware,
    diskUuidEnabled: true,
    extraConfig: {
      'guestinfo.ignition.config.data': base64(userData),
      'guestinfo.ignition.config.data.encoding': 'base64',
    },
    powerState: 'poweredOn',
    bootTime: new Date().toISOString(),
  });
  return name;
}
