import type { NetworkValues } from '../network/values.js';
import type { Cluster } from '../values.js';
import type { Balancer } from './ignition.js';

export function balancerOf({
  cluster: { domain, machineNetwork, sshKeys },
  addresses: { balancer, controlPlane },
  balancer_setup: setup,
}: { cluster: Cluster } & Pick<NetworkValues, 'addresses' | 'balancer_setup'>): Balancer {
  return { ...setup, domain, machineNetwork, sshKeys, address: balancer, controlPlane };
}
