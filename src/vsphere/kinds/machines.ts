import { type Finding, type Kind, type Resource, text } from '../../engine/kinds.js';
import { ownersIn } from '../../engine/tags.js';
import { type Machine, machineRef } from '../api/machines.js';
import { activityOf, hasBooted, removeMachine } from '../machines.js';
import { fromPattern } from '../names.js';
import type { Holdings } from './holdings.js';
import { adopt, importPath, kinds, nodeRole, removal, tagNamesOn } from './row.js';

/** Every machine that the provider has reconfigured has this, and no source of a clone does. */
const configuredKey = 'guestinfo.afterburn.initrd.network-kargs';

const asResource = (machine: Machine): Resource => ({
  kind: kinds.VirtualMachine,
  id: machine.uuid ?? machine.id,
  name: machine.name,
  ...(activityOf(machine) ?? { health: 'ready', status: machine.powerState }),
});

export function machineRow(holdings: Holdings): Kind {
  const { vcenter } = holdings;
  const { machines, inventory } = vcenter;

  /**
   * The provider clones, reconfigures, powers on and then tags. So a machine has failed only if it is off, has no
   * owner's tag and has never run as ours: one that the user has powered off is as ready as any.
   */
  async function examined(machine: Machine): Promise<Resource> {
    const resource = asResource(machine);
    if (resource.health !== 'ready' || machine.powerState !== 'poweredOff' || !machine.uuid) return resource;
    if (ownersIn(await tagNamesOn(holdings, machine)).length > 0) return resource;
    const settings = await machines.settings(machine);
    if (!settings) return resource;
    const isConfigured = configuredKey in settings.extraConfig;
    if (isConfigured && hasBooted(settings)) return resource;
    const status = `cloned, but never ${isConfigured ? 'powered on' : 'configured'}`;
    return { ...resource, health: 'failed', status };
  }

  return {
    type: kinds.VirtualMachine,

    async get(state) {
      const uuid = String(state.id);
      const moid = text(state, 'moid');
      const [known] = moid ? await machines.read([machineRef(moid)]) : [];
      if (known && (known.uuid ?? uuid) === uuid) return examined(known);
      // A machine that is registered anew keeps its UUID and its name.
      const others = await machines.read(await machines.withUuid(uuid));
      const same = others.find(({ name }) => !moid || name === state.name);
      return same && examined(same);
    },

    async match(planned) {
      const tree = await holdings.places();
      const name = text(planned, 'name');
      const pool = tree.get(text(planned, 'resource_pool_id'));
      const folder = pool && tree.machineFolder(tree.datacenterOf(pool), fromPattern(text(planned, 'folder') ?? ''));
      const found = name && folder && (await inventory.child(folder, name));
      const [machine] = found && found.type === 'VirtualMachine' ? await machines.read([found]) : [];
      return machine && adopt(holdings, machine, { ...(await examined(machine)), importId: importPath(tree, machine) });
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
