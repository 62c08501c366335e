import type { Settings } from './types.js';

export type { Settings } from './types.js';

export declare function parseSettings(
  bytes: Uint8Array | undefined,
  file: string,
  options: { stages: readonly string[] },
): Settings;
