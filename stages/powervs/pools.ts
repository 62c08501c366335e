import { ports } from './ports.js';
import type { Cluster } from './values.js';

/** The balancers' pools. Each holds the control plane machines and, while it lasts, the bootstrap machine. */
export const pools = [
  { id: 'public_api', balancer: 'public', name: 'api', port: ports.api, healthPath: '/readyz' },
  {
    id: 'machine_config',
    balancer: 'private',
    name: 'machine-config',
    port: ports.machineConfig,
    healthPath: '/healthz',
  },
  { id: 'private_api', balancer: 'private', name: 'api', port: ports.api, healthPath: '/readyz' },
] as const;

/** An Internal cluster has no public balancer. */
export const poolsOf = ({ publish }: Cluster) =>
  pools.filter(({ balancer }) => publish === 'External' || balancer === 'private');

export type PoolOutput = `${(typeof pools)[number]['id']}_pool_id`;
export type PoolInput = PoolOutput | 'public_balancer_id' | 'private_balancer_id';

/** The addresses of the bootstrap machine's members in the post-bootstrap stack. */
export const bootstrapMembers = pools.map(({ id }) => `ibm_is_lb_pool_member.${id}_bootstrap`);
