import type { Health } from '../engine/kinds.js';
import { ExitCode, InstallerError } from '../errors.js';
import { NotYet } from '../wait.js';
import { isFault } from './api/errors.js';
import { type Device, disksIn, type Machine, type Settings } from './api/machines.js';
import { stageOfMachine } from './names.js';
import { unescaped } from './tree.js';
import type { Vcenter } from './vcenter.js';

/** ESXi writes these into a machine's config when it first runs it, and they stay. */
const bootTraces = ['softPowerOff', 'vmotion.checkpointFBSize', 'monitor.phys_bits_used'];

export const hasBooted = ({ extraConfig }: Settings): boolean => bootTraces.some((key) => key in extraConfig);

const isOutOfReach = ({ connectionState = '' }: Machine): boolean =>
  ['orphaned', 'inaccessible', 'invalid'].includes(connectionState);

/** What is being done to a machine, if anything that we must wait for. */
export function activityOf(machine: Machine): { health: Health; status: string } | undefined {
  const doing = machine.tasks.map(({ descriptionId }) => descriptionId);
  if (doing.includes('VirtualMachine.destroy')) return { health: 'deleting', status: 'being deleted' };
  if (!machine.uuid && !isOutOfReach(machine)) return { health: 'pending', status: 'being cloned' };
  // A running machine that is being moved or backed up is no less ready.
  if (machine.powerState === 'poweredOn' || doing.length === 0) return undefined;
  return { health: 'pending', status: `busy with ${doing.join(', ')}` };
}

const dataDisks = (devices: Device[]): Device[] => disksIn(devices).filter((disk, index) => index > 0 || disk.vDiskId);

/** Deletes a machine with the disk that it boots from. Any other disk is someone's data, and is detached first. */
export async function removeMachine({ machines, inventory }: Vcenter, machine: Machine): Promise<NotYet | undefined> {
  const activity = activityOf(machine);
  if (activity) return new NotYet(`${machine.name}, which is ${activity.status}`);
  if (machine.powerState !== 'poweredOff') {
    await machines.powerOff(machine).catch((error) => isFault(error, 'InvalidPowerState') || Promise.reject(error));
  }
  // Read only now, since a running cluster may attach a volume at any time.
  const hardware = await machines.hardware(machine);
  if (!hardware) {
    if (!(await inventory.entity(machine))) return undefined;
    const message = `${machine.name} is ${machine.connectionState}, so vCenter cannot tell whose disks it has`;
    throw new InstallerError(ExitCode.infrastructure, message);
  }
  const others = dataDisks(hardware.devices);
  if (others.length > 0) {
    // The repeat of a call whose reply was lost fails for want of the disks.
    await machines.detach(machine, others).catch(async (error) => {
      const now = await machines.hardware(machine);
      if (!now || dataDisks(now.devices).length > 0) throw error;
    });
  }
  await inventory.destroy(machine);
  return undefined;
}

/** The running machines whose guests report an address, and whether they have it on one of these networks. */
export async function holdersOf({ machines }: Vcenter, address: string, networks: string[]) {
  const holders = (await machines.withAddress(address)).map(async (ref) =>
    (await machines.guests([ref]))
      .filter(({ powerState }) => powerState === 'poweredOn')
      .map(({ name, nics }) => ({
        ...{ ...ref, name },
        isOnNetwork: nics.some(
          ({ network = '', ipAddress }) =>
            ipAddress.includes(address) && networks.map(unescaped).includes(unescaped(network)),
        ),
      })),
  );
  return (await Promise.all(holders)).flat();
}

/** The machines that bear a cluster's names, with the addresses that their guests report. */
export async function describeMachines(vcenter: Vcenter, infraId: string) {
  const named = (await vcenter.inventory.machines()).filter(({ name }) => stageOfMachine(infraId, name));
  return (await vcenter.machines.guests(named)).map(({ name, powerState, nics }) => ({
    name,
    powerState,
    addresses: nics.flatMap(({ ipAddress }) => ipAddress),
  }));
}
