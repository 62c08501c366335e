import type { Assets } from '../src/openshift/assets.js';
import type { Files } from '../src/openshift/files.js';
import { ignitionFiles } from '../src/openshift/layout.js';
import type { ClusterState } from '../src/state/cluster-state.js';

// What the `manifests` and `ignition` tasks of every platform share.

export const manifestsTask = {
  name: 'manifests',
  description: 'Make the manifests, which fix the infrastructure ID',
  always: true,
};

export const ignitionTask = {
  name: 'ignition',
  description: 'Make the Ignition configs (`installer create ignition-configs`). Their certificates last 24 hours',
  always: true,
};

/** Ignition, whose `fixed` files can no longer be edited once one of the `machineStacks` has begun. */
export async function ensureIgnition(
  { assets, state }: { assets: Assets; state: ClusterState },
  machineStacks: string[],
  fixed: readonly string[] = ignitionFiles,
): Promise<Files> {
  const records = await Promise.all(machineStacks.map((name) => state.record(name)));
  return assets.ensureIgnition({ inUse: records.some(Boolean) ? fixed : [] });
}
