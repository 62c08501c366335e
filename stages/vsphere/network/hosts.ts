// Host names in the cluster's domain. They lack the infrastructure ID, so that their records can be made ahead.

export const balancerLabel = 'balancer';
export const bootstrapLabel = 'bootstrap';
export const controlPlaneLabel = (index: number): string => `master-${index}`;
export const workerLabel = (index: number): string => `worker-${index}`;
