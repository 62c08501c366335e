import type { Lock } from '../../state/locks.js';
import type { Root } from '../../terraform/root.js';
import type { Pace } from '../../wait.js';
import type { StepResult } from '../events.js';
import type { Installation } from '../installation.js';
import type { Stack } from '../steps.js';
import { missingInputs, readValues } from '../values.js';
import { goneAmong, onceSettled, sight } from './adoption.js';
import { withAttempts } from './attempts.js';
import { desiredOf } from './desired.js';
import { withRoot } from './open.js';
import { kindsOf, readState } from './states.js';

/** Has Terraform destroy what the state holds, but for the resources with the IDs in `spare`. */
export async function destroyStack(
  installation: Installation,
  stack: Stack,
  { pace, lock, spare }: { pace: Pace; lock: Lock; spare: string[] },
): Promise<StepResult> {
  if ((await readState(installation, stack)).entries.length === 0) return 'unchanged';
  const inputs = await readValues(installation, stack.shapedBy, { lastKnown: true });
  // With only its providers the stack needs no variables, so it can go even when their producers have gone.
  const { terraform, provider } = (await desiredOf(installation, stack, inputs)).configuration;
  const kinds = await kindsOf(installation);

  const entriesNow = async () => (await readState(installation, stack)).entries;
  const gone = async () => goneAmong(await sight(kinds, await entriesNow(), onceSettled(pace)));
  const destroy = async (root: Root): Promise<void> => {
    const spared = (await entriesNow()).filter(({ attributes }) => spare.includes(String(attributes.id)));
    await root.forget([...new Set([...spared.map(({ address }) => address), ...(await gone())])]);
    await root.destroy();
  };

  await withRoot(installation, stack, { configuration: { terraform, provider }, variables: {}, pace, lock }, (root) =>
    withAttempts(installation, stack, pace, () => destroy(root), gone),
  );
  return 'destroyed';
}

/** Takes these resources out of a stack, whether or not its state and the records of its inputs know them. */
export async function destroyPart(
  installation: Installation,
  stack: Stack,
  targets: string[],
  { pace, lock }: { pace: Pace; lock: Lock },
): Promise<StepResult> {
  const kinds = await kindsOf(installation);
  const targeted = async () =>
    (await readState(installation, stack)).entries.filter(({ address }) =>
      targets.includes(address.replace(/\[.*/, '')),
    );
  const gone = async () => goneAmong(await sight(kinds, await targeted(), onceSettled(pace)));
  const destroy = async (root: Root): Promise<void> => {
    await root.forget(await gone());
    if ((await targeted()).length) await root.destroy(targets);
  };

  const inputs = await readValues(installation, [...stack.inputs, ...stack.follows], { lastKnown: true });
  const isKnown = missingInputs(stack, inputs).length === 0 && (await targeted()).length > 0;
  if (isKnown) {
    await withRoot(installation, stack, { ...(await desiredOf(installation, stack, inputs)), pace, lock }, (root) =>
      withAttempts(installation, stack, pace, () => destroy(root), gone),
    );
  }
  const foundMore = await stack.evictBootstrap?.(kinds, pace);
  return isKnown || foundMore ? 'applied' : 'unchanged';
}
