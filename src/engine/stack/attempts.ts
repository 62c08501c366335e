import { setTimeout as sleep } from 'node:timers/promises';
import { TerraformError } from '../../terraform/root.js';
import { type Pace, seconds } from '../../wait.js';
import type { Installation } from '../installation.js';
import type { Stack } from '../steps.js';

const pausesMs = [5, 15, 30, 60, 60, 60, 60].map(seconds);

/**
 * Tries again after faults that pass. Each attempt must start by looking at what the last one left.
 *
 * A provider repeats a call whose reply was lost, and then reports in any of a hundred wordings that the name is taken
 * or the resource gone. So `doneAnyway` asks the cloud for the addresses whose change took place.
 */
export async function withAttempts<T>(
  { platform, emit }: Installation,
  stack: Stack,
  pace: Pace,
  attempt: () => Promise<T>,
  doneAnyway: () => Promise<string[]> = async () => [],
): Promise<T> {
  async function isWorthRepeating({ causes }: TerraformError): Promise<boolean> {
    const unexplained = causes.filter((cause) => !platform.isPassingFault(cause));
    if (unexplained.length === 0) return true;
    // The first error is the one to report, not that of asking about it.
    const done = await doneAnyway().catch(() => []);
    return unexplained.every((cause) => done.some((address) => cause.startsWith(`${address}: `)));
  }

  for (const pauseMs of pausesMs) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof TerraformError && (await isWorthRepeating(error)))) throw error;
      emit({ type: 'message', level: 'warn', step: stack.name, message: `trying again after: ${error.message}` });
      await sleep(pace.interval(pauseMs), undefined, { signal: pace.signal });
    }
  }
  return attempt();
}
