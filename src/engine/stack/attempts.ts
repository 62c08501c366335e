import { setTimeout as sleep } from 'node:timers/promises';
import { InstallerError, ProgramError } from '../../errors.js';
import { addressesIn } from '../../terraform/formats.js';
import { type Pace, seconds } from '../../wait.js';
import type { Installation } from '../installation.js';
import type { Step } from '../steps.js';

const pausesMs = [5, 15, 30, 60, 60, 60, 60].map(seconds);

/**
 * Tries again after faults that pass. Each attempt must start by looking at what the last one left.
 *
 * A provider repeats a call whose reply was lost, and then reports in any of a hundred wordings that the name is taken
 * or the resource gone. So `doneAnyway` asks the cloud for the addresses whose change took place.
 */
export async function withAttempts<T>(
  { platform, emit }: Installation,
  step: Step,
  pace: Pace,
  attempt: () => Promise<T>,
  doneAnyway: () => Promise<string[]> = async () => [],
): Promise<T> {
  async function isWorthRepeating({ causes }: ProgramError): Promise<boolean> {
    const unexplained = causes.filter((cause) => !platform.isPassingFault(cause));
    if (unexplained.length === 0) return true;
    // The first error is the one to report, not that of asking about it.
    const done: string[] = await doneAnyway().catch(() => []);
    return unexplained.every((cause) => addressesIn(cause).every((address) => done.includes(address)));
  }

  for (const pauseMs of pausesMs) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof ProgramError)) throw error;
      const next = platform.adviceFor?.(error.message);
      if (next) throw new InstallerError(error.exitCode, error.message, { next });
      if (!(await isWorthRepeating(error))) throw error;
      emit({ type: 'message', level: 'warn', step: step.name, message: `trying again after: ${error.message}` });
      await sleep(pace.interval(pauseMs), undefined, { signal: pace.signal });
    }
  }
  return attempt();
}
