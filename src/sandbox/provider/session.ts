import { setTimeout as sleep } from 'node:timers/promises';
import type { Values } from './values.js';

/** What the real provider would take from its process. */
export interface Surroundings {
  env: Record<string, string | undefined>;
  speed(): number;
  /** The loopback port that stands for the DNS server at `address:port`. Without it, only loopback is reached. */
  dnsPort?(server: string): number | undefined;
}

const SHORTEST_PAUSE_MS = 20;

/** One configured provider. */
export class Session {
  constructor(
    protected readonly surroundings: Surroundings,
    readonly settings: Values,
    readonly stopped: AbortSignal,
  ) {}

  /** Sleeps for one of the real provider's intervals, at the sandbox's speed. */
  async pause(realMs: number): Promise<void> {
    const scaled = Math.max(SHORTEST_PAUSE_MS, realMs / this.surroundings.speed());
    await sleep(scaled, undefined, { signal: this.stopped }).catch(() => this.stopped.throwIfAborted());
  }

  /** False if the deadline, which is in real time, came first. */
  async poll(isDone: () => Promise<boolean>, deadline: number, everyMs: number): Promise<boolean> {
    while (!(await isDone())) {
      if (Date.now() > deadline) return false;
      await this.pause(everyMs);
    }
    return true;
  }
}

export const isLoopback = (host: string): boolean => /^127(\.\d{1,3}){3}$/.test(host);
