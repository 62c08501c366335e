import { allOrEveryError, ExitCode } from '../../errors.js';
import type { Root } from '../../terraform/root.js';
import { minutes, type Pace, seconds, waitUntil } from '../../wait.js';
import type { Installation } from '../installation.js';
import type { Stack } from '../steps.js';
import type { AdoptingPlan } from './adoption.js';

/** Deletes what a plan would delete and Terraform must not, and returns the addresses. The plan is then out of date. */
export async function discardReplaced(
  { emit }: Installation,
  stack: Stack,
  root: Root,
  { changes, present, imports }: AdoptingPlan,
  pace: Pace,
): Promise<string[]> {
  const limits = { everyMs: seconds(5), limitMs: minutes(10), exitCode: ExitCode.infrastructure };
  const deletions = changes.map(async ({ action, address }) => {
    const discard = present.get(address)?.discard;
    if (!discard || (action !== 'replace' && action !== 'remove')) return [];
    await waitUntil(pace, limits, async () => (await discard()) ?? true);
    emit({ type: 'resource', step: stack.name, action: 'deleted', resource: address });
    return [address];
  });
  const discarded = (await allOrEveryError(deletions)).flat();
  await root.forget(discarded.filter((address) => !imports.has(address)));
  return discarded;
}
