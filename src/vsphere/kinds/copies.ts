import type { Machine } from '../api/machines.js';
import { stageOfMachine } from '../names.js';
import type { Judged } from './holdings.js';

export interface Evidence {
  infraId: string;
  inState(machine: Machine): boolean;
  /** Those of our folders that are known. */
  folderIds: string[];
  /** Takes our tags off a machine. */
  disown(machine: Machine): Promise<void>;
}

/**
 * A clone, a replica or a restored backup can come with its original's tags. So of the machines with our tag, we take
 * only those that were made with a name of ours, and only one for each name.
 */
export function withoutCopies(tagged: Judged<Machine>[], evidence: Evidence): Judged<Machine>[] {
  const { infraId, inState, folderIds, disown } = evidence;
  const givenName = ({ name, nameOfFiles }: Machine) =>
    [name, nameOfFiles].find((each) => each && stageOfMachine(infraId, each));
  const isInPlace = (machine: Machine) =>
    machine.name === givenName(machine) && folderIds.includes(machine.parent?.id ?? '');

  return tagged.map((machine) => {
    const name = givenName(machine);
    if (!name && inState(machine)) return machine;
    if (!name) return { ...machine, verdict: 'kept', reason: 'it has our tag, but seems to be a copy of our machine' };
    const namesakes = tagged.filter((other) => givenName(other) === name);
    if (namesakes.length === 1) return machine;
    const original = namesakes.find(inState) ?? namesakes.find(isInPlace);
    if (!original) {
      return {
        ...machine,
        verdict: 'doubtful',
        reason: `it is one of ${namesakes.length} that have the tags of ${name}`,
      };
    }
    if (machine !== original) return { ...machine, verdict: 'kept', reason: `it is a copy of ${name}` };
    // Once the original is gone, nothing else would show that these are copies.
    const record = async () => void (await Promise.all(namesakes.filter((each) => each !== original).map(disown)));
    return { ...machine, record };
  });
}
