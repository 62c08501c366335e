import type { Addressing } from './values.js';

// Host names in the cluster's domain. They lack the infrastructure ID, so that their records can be made ahead.

export const balancerLabel = 'balancer';
export const bootstrapLabel = 'bootstrap';
export const controlPlaneLabel = (index: number): string => `master-${index}`;
export const workerLabel = (index: number): string => `worker-${index}`;

/** Every machine's address by its label, in the order in which a range gives them out. */
export function byLabel({ addresses, worker_addresses: workers }: Addressing): Record<string, string> {
  return Object.fromEntries([
    [balancerLabel, addresses.balancer],
    [bootstrapLabel, addresses.bootstrap],
    ...addresses.controlPlane.map((address, index) => [controlPlaneLabel(index), address]),
    ...workers.map((address, index) => [workerLabel(index), address]),
  ]);
}
