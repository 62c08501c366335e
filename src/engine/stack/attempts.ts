import { setTimeout as sleep } from 'node:timers/promises';
import { TerraformError } from '../../terraform/root.js';
import { type Pace, seconds } from '../../wait.js';
import type { Installation } from '../installation.js';
import type { Stack } from '../steps.js';

const pausesMs = [5, 15, 30, 60].map(seconds);

/** Tries again after faults that pass. Each attempt must start by looking at what the last one left. */
export async function withAttempts<T>(
  { platform, emit }: Installation,
  stack: Stack,
  pace: Pace,
  attempt: () => Promise<T>,
): Promise<T> {
  for (const pauseMs of pausesMs) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof TerraformError && error.causes.every((cause) => platform.isPassingFault(cause))))
        throw error;
      emit({ type: 'message', level: 'warn', step: stack.name, message: `trying again after: ${error.message}` });
      await sleep(pace.interval(pauseMs), undefined, { signal: pace.signal });
    }
  }
  return attempt();
}
