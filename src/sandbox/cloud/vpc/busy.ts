import { now, vpcId } from '../../account/identity.js';
import type { Balancer, ProvisioningStatus } from '../../account/model.js';
import { type Change, type Step, update } from '../../account/operations.js';
import { type Call, refuse } from '../http.js';
import { resourceOf } from './common.js';

export const balancerOf = (c: Call): Balancer => resourceOf(c, c.var.account.tables.balancers, 'load_balancer');

export const statusOf = (c: Call, { id, status }: Balancer): ProvisioningStatus =>
  status === 'active' && c.var.account.operations.isPending(id) ? 'update_pending' : status;

export function requireIdle(c: Call, balancer: Balancer, alsoWhile?: ProvisioningStatus): Balancer {
  const status = statusOf(c, balancer);
  if (status === 'active' || status === alsoWhile) return balancer;
  const message = `The load balancer with ID '${balancer.id}' cannot be updated because its status is '${status.toUpperCase()}'.`;
  return refuse(409, 'load_balancer_update_conflict', message);
}

/** The balancer of the path, which must be ready for a change. */
export const idleBalancer = (c: Call): Balancer => requireIdle(c, balancerOf(c));

/** Keeps the balancer busy until the changes are made. */
export function changeBalancer(c: Call, balancer: Balancer, ...step: Step): void {
  c.var.account.operations.enqueue(balancer, step);
}

export const newPart = (balancer: Balancer) =>
  ({ id: vpcId(), createdAt: now(), balancerId: balancer.id, status: 'create_pending' }) as const;

export const activate = (table: 'pools' | 'listeners' | 'members', parts: readonly { id: string }[]): Change[] =>
  parts.map(({ id }) => update(table, id, { status: 'active' }));
