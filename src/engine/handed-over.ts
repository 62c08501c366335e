import { withLock } from '../state/locks.js';
import type { StateEntry } from '../terraform/formats.js';
import { asActivity } from './activity.js';
import type { Installation } from './installation.js';
import { atOnce, sight } from './stack/adoption.js';
import { tagsOf } from './stack/desired.js';
import { type Difference, tagDifference } from './stack/differences.js';
import { retag, tagChanges } from './stack/retag.js';
import { kindsOf, readState } from './stack/states.js';
import type { Stack } from './steps.js';

// After hand-over a stack is never planned or applied, but its tags still follow the user's.

export function retagHandedOver(installation: Installation, stack: Stack): Promise<void> {
  const { state } = installation;
  return asActivity(installation, stack, (pace) =>
    withLock(state.store, stack.name, { pace, wait: true }, async () => {
      const tags = await tagsOf(installation, stack);
      const changed = await retag(installation, stack, await survivors(installation, stack), tags, pace);
      const record = await state.record(stack.name);
      if (record) await state.saveRecord(stack.name, { ...record, tags: tags.wanted });
      return changed ? 'applied' : 'handed-over';
    }),
  );
}

export async function handedOverDifferences(installation: Installation, stack: Stack): Promise<Difference[]> {
  const changes = await tagChanges(
    installation,
    await survivors(installation, stack),
    await tagsOf(installation, stack),
  );
  return changes.map(tagDifference);
}

/** The resources that take tags and that the cluster has not replaced. */
async function survivors(installation: Installation, stack: Stack): Promise<StateEntry[]> {
  const tagger = await installation.platform.tagger();
  const entries = (await readState(installation, stack)).entries.filter(({ type, attributes }) =>
    tagger.handleOf(type, attributes),
  );
  const sightings = await sight(await kindsOf(installation), entries, atOnce);
  return sightings.filter(({ resource }) => resource && resource.health !== 'deleting').map(({ entry }) => entry);
}
