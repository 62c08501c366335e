import type { Release } from './release.js';

export const levels = ['debug', 'info', 'warning', 'error', 'fatal'] as const;
export type Log = (level: (typeof levels)[number], message: string) => void;

export interface Invocation {
  dir: string;
  release: Release;
  env: NodeJS.ProcessEnv;
  log: Log;
}
