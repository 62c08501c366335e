import { asActivity } from '../engine/activity.js';
import type { Installation } from '../engine/installation.js';
import { messageOf } from '../errors.js';
import type { Pace } from '../wait.js';

export interface Chore {
  name: string;
  run(pace: Pace): Promise<void>;
  /** It is waited for, and its failure ends the wait. Otherwise it stops with the wait, and a later one takes it up. */
  needed: boolean;
}

/** Waits with a chore beside it. Neither outlives the call. */
export async function waitBeside<T>(
  reporting: Pick<Installation, 'emit' | 'pacing'>,
  { name, run, needed }: Chore,
  pace: Pace,
  wait: (pace: Pace) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  const signal = AbortSignal.any([pace.signal, stop.signal]);
  const working = asActivity(reporting, { name }, async (own) => {
    try {
      await run({ ...own, signal });
      return 'done';
    } catch (error) {
      if (stop.signal.aborted) return 'skipped';
      if (needed || signal.aborted) throw error;
      reporting.emit({ type: 'message', level: 'debug', step: name, message: messageOf(error) });
      return 'skipped';
    }
  });
  const waiting = wait({ ...pace, signal });
  const both = Promise.allSettled([waiting, working]);
  try {
    return (await Promise.all([waiting, needed && working]))[0];
  } finally {
    stop.abort();
    await both;
  }
}
