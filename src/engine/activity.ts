import type { Pace } from '../wait.js';
import type { StepResult } from './events.js';
import type { Installation } from './installation.js';

/** Shows a piece of work from start to end, and gives it a way to say what it waits for. */
export async function asActivity(
  { emit, pacing }: Pick<Installation, 'emit' | 'pacing'>,
  { name: step, stage, after }: { name: string; stage?: string | undefined; after?: string[] | undefined },
  work: (pace: Pace) => Promise<StepResult>,
): Promise<void> {
  const start = performance.now();
  let result: StepResult = 'failed';
  let told: string | undefined;
  let latest: string | undefined;
  const tell = (): void => {
    if (latest !== undefined && latest !== told) emit({ type: 'step-waiting', step, what: latest });
    told = latest;
  };
  // What a step waits for can change many times a second, which is more than anyone reads.
  const timer = setInterval(tell, 1000).unref();
  const waitingFor = (what: string): void => {
    latest = what;
    if (told === undefined) tell();
  };
  emit({ type: 'step-started', step, stage, after });
  try {
    result = await work({ ...pacing, waitingFor });
  } catch (error) {
    if (pacing.signal.aborted) result = 'interrupted';
    throw error;
  } finally {
    clearInterval(timer);
    emit({ type: 'step-finished', step, stage, result, seconds: Math.round(performance.now() - start) / 1000 });
  }
}
