import type { Change } from '../../terraform/formats.js';
import type { Pace } from '../../wait.js';
import type { Installation } from '../installation.js';
import type { Kind } from '../kinds.js';
import type { Stack, Values } from '../steps.js';
import { atOnce, planWithAdoption } from './adoption.js';
import { withAttempts } from './attempts.js';
import { desiredOf } from './desired.js';
import { withRoot } from './open.js';
import { type TagChange, tagChanges } from './retag.js';
import { kindsOf, readState } from './states.js';
import { ignoredChanges } from './surprises.js';

export interface Difference {
  action: Change['action'];
  address: string;
  details: string[];
}

/** What an apply of the stack would do, drift included. Changes nothing, and takes no lock. */
export async function differencesOf(
  installation: Installation,
  stack: Stack,
  inputs: Values,
  pace: Pace,
  sharedKinds?: Kind[],
): Promise<Difference[]> {
  const desired = await desiredOf(installation, stack, inputs);
  const { entries } = await readState(installation, stack);
  const kinds = sharedKinds ?? (await kindsOf(installation));
  const plan = await withAttempts(installation, stack, pace, () =>
    withRoot(installation, stack, { ...desired, pace }, (root) =>
      planWithAdoption(root, kinds, entries, { look: atOnce }),
    ),
  );
  const reasons = (address: string): string[] => [
    ...(plan.gone.includes(address) ? ['it was deleted'] : []),
    ...(plan.failed.includes(address) ? ['it has failed'] : []),
    ...(plan.underWay.includes(address) ? ['a change is under way'] : []),
  ];
  const present = entries.filter(({ address }) => !plan.gone.includes(address));
  return [
    ...plan.changes.map(({ action, address, arguments: names }) => ({
      action,
      address,
      details: [...reasons(address), ...names],
    })),
    ...ignoredChanges(desired.record?.fixedArguments ?? {}, desired.fixedArguments, plan).map(
      ({ address, arguments: details }) => ({ action: 'replace' as const, address, details }),
    ),
    ...(await tagChanges(installation, present, desired.tags)).map(tagDifference),
  ];
}

export function tagDifference({ entry, attach, detach }: TagChange): Difference {
  const details = [...attach.map((tag) => `+tag ${tag}`), ...detach.map((tag) => `-tag ${tag}`)];
  return { action: 'change', address: entry.address, details };
}

export function describeDifference({ action, address, details }: Difference): string {
  return `${action} ${address}${details.length ? ` (${details.join(', ')})` : ''}`;
}
