import { inTheWay, judgeByTags } from '../engine/ownership.js';
import { ExitCode, InstallerError } from '../errors.js';
import { minutes, NotYet, type Pace, seconds, waitUntil } from '../wait.js';
import { isFault } from './api/errors.js';
import type { Clone, Machine } from './api/machines.js';
import { activityOf, removeMachine } from './machines.js';
import { ownNames } from './names.js';
import type { Vcenter } from './vcenter.js';

export interface BootstrapSource extends Pick<Clone, 'folderId' | 'poolId' | 'datastoreId' | 'extraConfig'> {
  infraId: string;
  templateId: string;
  tagIds: string[];
}

const mostClones = 4;

/**
 * Makes the powered-off clone that holds the bootstrap config, or finds it, and gives its BIOS UUID. The config goes in
 * with the clone, so that whatever is cut short leaves either no machine or one that lacks only its tags.
 */
export async function ensureBootstrapSource(vcenter: Vcenter, source: BootstrapSource, pace: Pace): Promise<string> {
  const { infraId, templateId, tagIds, ...place } = source;
  const name = ownNames(infraId).bootstrapSource;
  const annotation = `Holds the config of the bootstrap machine, and goes with it. Do not power on. Cloned from ${templateId}.`;
  const clone: Clone = { ...place, sourceId: templateId, name, annotation };
  let clones = 0;

  /** Gives the UUID once there is nothing left to do. */
  async function advance(): Promise<string | undefined> {
    const found = await vcenter.inventory.child({ type: 'Folder', id: clone.folderId }, name);
    const [machine] = found ? await vcenter.machines.read([found]) : [];
    if (!machine) {
      if (++clones > mostClones) {
        throw new InstallerError(ExitCode.infrastructure, `${name} is not as we asked after ${mostClones} clones`);
      }
      await vcenter.machines.clone(clone, pace);
      return undefined;
    }
    if (activityOf(machine)) return undefined;
    const tags = (await vcenter.tags.tagsOn([machine])).get(machine.id) ?? [];
    const names = tags.map((tag) => tag.name);
    const byTags = judgeByTags(names, infraId, 'bootstrap');
    if (byTags?.verdict === 'kept') {
      throw inTheWay({ kind: 'vsphere_virtual_machine', id: machine.id, name, health: 'ready' }, byTags.reason);
    }
    if (!(await isAsAsked(vcenter, machine, clone))) {
      await removeMachine(vcenter, machine);
      return undefined;
    }
    const missing = tagIds.filter((id) => !tags.some((tag) => tag.id === id));
    await Promise.all(missing.map((id) => vcenter.tags.attach(id, machine)));
    return machine.uuid;
  }

  const limits = { everyMs: seconds(2), limitMs: minutes(60), exitCode: ExitCode.infrastructure };
  return waitUntil(pace, limits, async () => {
    const uuid = await advance().catch((error) => {
      // The clone of a killed run, or of a call whose reply was lost, has taken the name and is yet to show.
      if (isFault(error, 'DuplicateName')) clones--;
      else if (!isFault(error, 'TaskInProgress')) throw error;
    });
    return uuid ?? new NotYet(`the clone ${name}`);
  });
}

async function isAsAsked(
  { machines }: Vcenter,
  machine: Machine,
  { annotation, extraConfig }: Clone,
): Promise<boolean> {
  const settings = await machines.settings(machine);
  return (
    machine.powerState === 'poweredOff' &&
    settings?.annotation === annotation &&
    Object.entries(extraConfig).every(([key, value]) => settings.extraConfig.get(key) === value)
  );
}
