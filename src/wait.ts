import { setTimeout as sleep } from 'node:timers/promises';
import prettyMs from 'pretty-ms';
import { type ExitCode, InstallerError } from './errors.js';

/** How the waits of one step are paced, cancelled and shown. */
export interface Pace {
  signal: AbortSignal;
  /** Turns a poll interval that suits the real cloud into the one to use. */
  interval(milliseconds: number): number;
  /** The user's `--timeout`, which replaces every wait's own limit. */
  timeoutMs?: number | undefined;
  /** Says what is being waited for. Repeats are dropped by the receiver. */
  waitingFor(what: string): void;
}

/** For waits that belong to no step, and so are not shown. */
export const silently = (pacing: Omit<Pace, 'waitingFor'>): Pace => ({ ...pacing, waitingFor: () => undefined });

/** A check's answer when the wait must go on. It says what is still missing. */
export class NotYet {
  constructor(readonly what: string) {}
}

export interface WaitOptions {
  everyMs: number;
  limitMs: number;
  exitCode: ExitCode;
  next?: string;
}

/** Polls until `check` returns anything but `NotYet`. An error that it throws ends the wait. */
export async function waitUntil<T>(pace: Pace, options: WaitOptions, check: () => Promise<T | NotYet>): Promise<T> {
  const limitMs = pace.timeoutMs ?? options.limitMs;
  const deadline = Date.now() + limitMs;
  for (;;) {
    pace.signal.throwIfAborted();
    const answer = await check();
    if (!(answer instanceof NotYet)) return answer;
    const leftMs = deadline - Date.now();
    if (leftMs <= 0) {
      const message = `Timed out after ${prettyMs(limitMs)} waiting for ${answer.what}`;
      throw new InstallerError(options.exitCode, message, { next: options.next });
    }
    pace.waitingFor(answer.what);
    await sleep(Math.min(pace.interval(options.everyMs), leftMs), undefined, { signal: pace.signal });
  }
}

export const seconds = (count: number): number => count * 1000;
export const minutes = (count: number): number => count * 60_000;
