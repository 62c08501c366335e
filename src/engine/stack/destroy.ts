import type { Lock } from '../../state/locks.js';
import type { Pace } from '../../wait.js';
import type { StepResult } from '../events.js';
import type { Installation } from '../installation.js';
import type { Stack } from '../steps.js';
import { missingInputs, readValues } from '../values.js';
import { goneAmong, onceSettled, planWithAdoption, sight } from './adoption.js';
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

  await withRoot(installation, stack, { configuration: { terraform, provider }, variables: {}, pace, lock }, (root) =>
    withAttempts(installation, stack, pace, async () => {
      const { entries } = await readState(installation, stack);
      const spared = entries
        .filter(({ attributes }) => spare.includes(String(attributes.id)))
        .map(({ address }) => address);
      await root.forget([...new Set([...spared, ...goneAmong(await sight(kinds, entries, onceSettled(pace)))])]);
      await root.destroy();
    }),
  );
  return 'destroyed';
}

/** Has Terraform destroy only these resources of a stack, whether or not its state knows them. */
export async function destroyPart(
  installation: Installation,
  stack: Stack,
  targets: string[],
  { pace, lock }: { pace: Pace; lock: Lock },
): Promise<StepResult> {
  const inputs = await readValues(installation, [...stack.inputs, ...stack.follows], { lastKnown: true });
  if (missingInputs(stack, inputs).length) return 'skipped';
  const desired = await desiredOf(installation, stack, inputs);
  const kinds = await kindsOf(installation);
  const targeted = async () =>
    (await readState(installation, stack)).entries.filter(({ address }) =>
      targets.includes(address.replace(/\[.*/, '')),
    );

  return withRoot(installation, stack, { ...desired, pace, lock }, (root) =>
    withAttempts(installation, stack, pace, async () => {
      const { imports } = await planWithAdoption(root, kinds, await targeted(), { look: onceSettled(pace), targets });
      if (imports.size) {
        await root.plan({ imports, targets: [...imports.keys()] });
        await root.apply();
      }
      if ((await targeted()).length === 0) return 'unchanged';
      await root.destroy(targets);
      return 'destroyed';
    }),
  );
}
