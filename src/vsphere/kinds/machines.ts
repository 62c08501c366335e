import * as z from 'zod';
import { type Attributes, type Finding, type Kind, type Resource, text } from '../../engine/kinds.js';
import { ownersIn } from '../../engine/tags.js';
import { ExitCode, InstallerError } from '../../errors.js';
import { type Machine, machineRef } from '../api/machines.js';
import { activityOf, hasBooted, holdersOf, removeMachine } from '../machines.js';
import { configKey, fromPattern, ownNames } from '../names.js';
import type { Tree } from '../tree.js';
import type { Holdings } from './holdings.js';
import { adopt, importPath, kinds, nodeRole, removal, tagNamesOn } from './row.js';

/** Every machine that the provider has reconfigured has this, and no source of a clone does. */
const configuredKey = 'guestinfo.afterburn.initrd.network-kargs';

const plannedNetwork = z.object({
  extra_config: z.record(z.string(), z.string().nullish()).nullish(),
  network_interface: z.array(z.object({ network_id: z.string().optional() })).optional(),
});

const asResource = (machine: Machine): Resource => ({
  kind: kinds.VirtualMachine,
  id: machine.uuid ?? machine.id,
  name: machine.name,
  ...(activityOf(machine) ?? { health: 'ready', status: machine.powerState }),
});

export function machineRow(holdings: Holdings, onStopped?: (name: string) => void): Kind {
  const { vcenter } = holdings;
  const { machines, inventory } = vcenter;
  const names = ownNames(holdings.scope.infraId);

  /**
   * The provider clones, reconfigures, powers on and then tags. So a machine has failed only if it is off, has no
   * owner's tag and has never run as ours: one that the user has powered off is as ready as any.
   * The bootstrap machine must inherit its config from its source, and may inherit the tags too.
   */
  async function examined(machine: Machine): Promise<Resource> {
    const resource = asResource(machine);
    if (resource.health !== 'ready' || !machine.uuid) return resource;
    const isOff = machine.powerState === 'poweredOff';
    const isBootstrap = machine.name === names.machine('bootstrap');
    if (!isBootstrap && (!isOff || ownersIn(await tagNamesOn(holdings, machine)).length > 0)) return resource;
    const settings = await machines.settings(machine);
    if (!settings) return resource;
    if (isBootstrap && !settings.extraConfig[configKey]) {
      const status = `without ${configKey}, which vCenter should have copied from ${names.bootstrapSource}`;
      return { ...resource, health: 'failed', status };
    }
    if (!isOff) return resource;
    const isConfigured = configuredKey in settings.extraConfig;
    if (isConfigured && hasBooted(settings)) return resource;
    const status = `cloned, but never ${isConfigured ? 'powered on' : 'configured'}`;
    return { ...resource, health: 'failed', status };
  }

  async function inStack(machine: Machine): Promise<Resource> {
    const discard = removal(async () => {
      const [now] = await machines.read([machine]);
      return now && removeMachine(vcenter, now);
    });
    const resource = await examined(machine);
    if (resource.health === 'ready' && machine.powerState !== 'poweredOn') onStopped?.(machine.name);
    return { ...resource, discard };
  }

  /** The machine that has this name in this folder. */
  async function inPlace(attributes: Attributes, tree: Tree): Promise<Machine | undefined> {
    const name = text(attributes, 'name');
    const pool = tree.get(text(attributes, 'resource_pool_id'));
    const folder = pool && tree.machineFolder(tree.datacenterOf(pool), fromPattern(text(attributes, 'folder') ?? ''));
    const found = name && folder && (await inventory.child(folder, name));
    return found && found.type === 'VirtualMachine' ? (await machines.read([found]))[0] : undefined;
  }

  /** Preflight passes over a stack that was applied before, as in an old copy of a destroyed cluster's directory. */
  async function refuseTakenAddress(planned: Attributes, tree: Tree): Promise<undefined> {
    const { extra_config: settings, network_interface: nics = [] } = plannedNetwork.parse(planned);
    const address = /\bip=([\d.]+):/.exec(settings?.[configuredKey] ?? '')?.[1];
    const networks = nics.map(({ network_id: id }) => tree.get(id)?.name ?? '');
    for (const holder of address ? await holdersOf(vcenter, address, networks) : []) {
      const owner = ownersIn(await tagNamesOn(holdings, holder)).find((each) => each !== holdings.scope.infraId);
      if (!owner || !holder.isOnNetwork) continue;
      throw new InstallerError(ExitCode.infrastructure, `${planned.name} needs ${address}, which ${holder.name} has`, {
        next: 'That is a machine of another cluster. If this one was destroyed, use the directory of the new one.',
      });
    }
    return undefined;
  }

  const withUuid = async (uuid: string): Promise<Machine[]> => machines.read(await machines.withUuid(uuid));

  return {
    type: kinds.VirtualMachine,

    /** By MoID, since a replica has its original's UUID. A state that lacks the right one gets it by an import. */
    async get(state) {
      const uuid = String(state.id);
      const moid = text(state, 'moid');
      if (!moid) return undefined;
      const [known] = await machines.read([machineRef(moid)]);
      if (known && (known.uuid ?? uuid) === uuid) return inStack(known);

      // A machine that is registered anew keeps its UUID and its name, and a second one would have its address.
      const namesake = (await withUuid(uuid)).find(({ name }) => name === state.name);
      if (!namesake) return undefined;
      const tree = await holdings.reader.places();
      if (await inPlace(state, tree)) return undefined;
      const message = `${namesake.name} is gone from its folder, and ${tree.pathOf(namesake)} has its name and its UUID`;
      throw new InstallerError(ExitCode.infrastructure, message, {
        next: 'If that is the same machine, move it back. If it is a copy, rename it. Then run the command again.',
      });
    },

    async match(planned) {
      const tree = await holdings.reader.places();
      const machine = await inPlace(planned, tree);
      if (!machine) return refuseTakenAddress(planned, tree);
      const resource = await adopt(holdings, machine, {
        ...(await inStack(machine)),
        importId: importPath(tree, machine),
      });
      const twin = machine.uuid && (await withUuid(machine.uuid)).find(({ id }) => id !== machine.id);
      if (!twin) return resource;
      const message = `${machine.name} has the same BIOS UUID as ${tree.pathOf(twin)}, so Terraform could import either`;
      throw new InstallerError(ExitCode.infrastructure, message, {
        next: "Take the copy out of vCenter's inventory, and run the command again. It can come back afterwards.",
      });
    },

    async find(look) {
      const all = await holdings.machines(look);
      return all.map((machine): Finding => {
        const { verdict, reason, stage, record, createdAt } = machine;
        return {
          ...asResource(machine),
          ...{ verdict, reason, stage, record, createdAt },
          role: stage === 'cluster' ? nodeRole : undefined,
          remove: removal(() => removeMachine(vcenter, machine)),
        };
      });
    },
  };
}
