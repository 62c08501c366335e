import type { InstallConfig } from './types.js';

export type { InstallConfig } from './types.js';

export declare function parseInstallConfig(
  bytes: Uint8Array,
  file: string,
  options?: { fromAssets?: boolean },
): InstallConfig;
export declare function readInstallConfig(path: string): Promise<InstallConfig>;
