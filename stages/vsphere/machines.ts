import type { VspherePool } from '../../src/config/vsphere/types.js';
import type { Services } from './declare.js';
import { balancerLabel, bootstrapLabel, controlPlaneLabel, workerLabel } from './network/hosts.js';
import type { Cluster, FailureDomain } from './values.js';

export const balancerSize = { cpus: 2, coresPerSocket: 1, memoryMiB: 4096, diskGiB: 20 };

/** A pool's machines take its failure domains in turn, so a machine's place does not depend on how many there are. */
const inTurn = (names: string[], index: number): string => names[index % names.length] ?? '';

export function failureDomainOf(placement: FailureDomain[], pool: Cluster['compute'], index: number): FailureDomain {
  const name = inTurn(pool.failureDomains, index);
  const found = placement.find((each) => each.name === name);
  if (!found) throw new Error(`The failure domain ${name} was not looked up`);
  return found;
}

export interface PlannedMachine {
  label: string;
  stack: string;
  stage: string;
  failureDomain: string;
  diskGiB: number;
}

/** The machines that the stacks build. */
export function machinesOf({ config, settings }: Pick<Services, 'config' | 'settings'>): PlannedMachine[] {
  const { controlPlane, compute } = config;
  const place = ({ zones, diskSizeGB }: VspherePool, index: number) => ({
    failureDomain: inTurn(zones, index),
    diskGiB: diskSizeGB,
  });
  const nodes = (pool: VspherePool, stack: string, label: (index: number) => string): PlannedMachine[] =>
    Array.from({ length: pool.replicas }, (_, at) => ({
      label: label(at),
      stack,
      stage: 'cluster',
      ...place(pool, at),
    }));
  const first = place(controlPlane, 0);
  const balancer = { label: balancerLabel, stack: 'load-balancers', stage: 'post-bootstrap' };
  return [
    ...(settings.vsphere?.balancer.external ? [] : [{ ...balancer, ...first, diskGiB: balancerSize.diskGiB }]),
    { label: bootstrapLabel, stack: 'bootstrap', stage: 'bootstrap', ...first },
    ...nodes(controlPlane, 'cluster', controlPlaneLabel),
    ...nodes(compute, 'workers', workerLabel),
  ];
}
