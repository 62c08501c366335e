import { suggest } from '../suggest.js';
import { keysOf, valueAt } from './check.js';
import { readPowerVsConfig } from './powervs/config.js';
import type { PowerVsConfig } from './types.js';
import { readVsphereConfig } from './vsphere/config.js';
import type { VsphereConfig } from './vsphere/types.js';
import { parseYamlFile } from './yaml-file.js';

export { baseDomain, clusterName } from './common.js';

/** A misspelled or misplaced key counts, so that the report is about the platform that was meant. */
function isForVsphere(data: unknown): boolean {
  const keys = [...keysOf(valueAt(data, 'platform')), ...keysOf(data)];
  return !keys.includes('powervs') && keys.some((key) => key === 'vsphere' || suggest(key, ['vsphere']));
}

/**
 * Throws one error that lists every problem. `fromAssets` is for the copy that openshift-install leaves in
 * manifests/cluster-config.yaml, which has no pull secret and may have defaults that are newer than our schema.
 */
export function parseInstallConfig(
  bytes: Uint8Array,
  file: string,
  { fromAssets = false }: { fromAssets?: boolean } = {},
): PowerVsConfig | VsphereConfig {
  const { data, problems } = parseYamlFile(bytes, file);
  return (isForVsphere(data) ? readVsphereConfig : readPowerVsConfig)(data, { fromAssets, problems });
}
