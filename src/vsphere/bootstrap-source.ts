import { inTheWay, judgeByTags } from '../engine/ownership.js';
import { ExitCode, InstallerError } from '../errors.js';
import { minutes, NotYet, type Pace, seconds, waitUntil } from '../wait.js';
import { isFault } from './api/errors.js';
import type { Clone, Machine, Settings } from './api/machines.js';
import { kinds } from './kinds/row.js';
import { activityOf, removeMachine } from './machines.js';
import { ownNames } from './names.js';
import type { Vcenter } from './vcenter.js';

export interface BootstrapSource extends Pick<Clone, 'folderId' | 'poolId' | 'datastoreId'> {
  infraId: string;
  templateId: string;
  extraConfig: Record<string, string>;
  tagIds: string[];
}

/** Makes the powered-off clone that holds the bootstrap config, or finds it, and gives its BIOS UUID. */
export async function ensureBootstrapSource(vcenter: Vcenter, source: BootstrapSource, pace: Pace): Promise<string> {
  const { machines, tags } = vcenter;
  const { infraId, templateId, extraConfig, tagIds, ...place } = source;
  const name = ownNames(infraId).bootstrapSource;
  // The bootstrap machine inherits this note too.
  const annotation = `Holds the cluster's bootstrap config. ${name} must stay off. Cloned from ${templateId}.`;
  const wanted = { annotation, extraConfig };
  const limits = { everyMs: seconds(2), limitMs: minutes(60), exitCode: ExitCode.infrastructure };

  async function find(): Promise<Machine | NotYet | undefined> {
    const child = await vcenter.inventory.child({ type: 'Folder', id: place.folderId }, name);
    const [machine] = child ? await machines.read([child]) : [];
    if (!machine) return undefined;
    const activity = activityOf(machine);
    if (activity) return new NotYet(`${name}, which is ${activity.status}`);
    const names = (await tags.tagsOn([machine])).get(machine.id)?.map((tag) => tag.name) ?? [];
    const byTags = judgeByTags(names, infraId, 'bootstrap');
    if (byTags?.verdict !== 'kept') return machine;
    throw inTheWay({ kind: kinds.VirtualMachine, id: machine.id, name, health: 'ready' }, byTags.reason);
  }

  async function clone(): Promise<Machine | NotYet> {
    // The clone of a killed run, or of a call whose reply was lost, may have taken the name and be yet to show.
    await machines
      .clone({ ...place, sourceId: templateId, name }, pace)
      .catch((error) => isFault(error, 'DuplicateName') || Promise.reject(error));
    return (await find()) ?? new NotYet(`the clone ${name}`);
  }

  /** Waits out a task that is in the way, which may be our own, from a call whose reply was lost. */
  const patiently = (work: () => Promise<unknown>) =>
    waitUntil(pace, limits, () =>
      work().catch((error) => (isFault(error, 'TaskInProgress') ? new NotYet(name) : Promise.reject(error))),
    );

  async function replace(old: Machine | undefined): Promise<Machine> {
    if (old) await patiently(() => removeMachine(vcenter, old));
    const made = await waitUntil(pace, limits, async () => (await find()) ?? clone());
    // A step of its own, as in the provider: not every vCenter keeps guestinfo that comes with the clone of an OVA.
    await patiently(() => machines.configure(made, wanted));
    return made;
  }

  const found = await waitUntil(pace, limits, find);
  const machine = found && (await holds(vcenter, found, wanted)) ? found : await replace(found);
  await Promise.all(tagIds.map((id) => tags.attach(id, machine)));
  if (machine.uuid && (await holds(vcenter, machine, wanted))) return machine.uuid;
  throw new InstallerError(ExitCode.infrastructure, `vCenter has not kept the bootstrap config in ${name}`);
}

async function holds({ machines }: Vcenter, machine: Machine, wanted: Settings): Promise<boolean> {
  const settings = await machines.settings(machine);
  return (
    machine.powerState === 'poweredOff' &&
    settings?.annotation === wanted.annotation &&
    Object.entries(wanted.extraConfig).every(([key, value]) => settings.extraConfig[key] === value)
  );
}
