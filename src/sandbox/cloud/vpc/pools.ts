import * as z from 'zod';
import type { Account } from '../../account/account.js';
import type { Balancer, Pool } from '../../account/model.js';
import { remove } from '../../account/operations.js';
import { type App, body, type Call, checked, json, withinQuota } from '../http.js';
import { activate, balancerOf, changeBalancer, idleBalancer, newPart, requireIdle } from './busy.js';
import { hrefOf, nameOrRandom, requireFreeName, requireUnused } from './common.js';
import { checkedMembers, memberReference, memberSchema, poolOf, retireMembers } from './members.js';
import { port } from './rules.js';

const protocol = z.enum(['tcp', 'http', 'https']);

const monitorSchema = z
  .strictObject({
    type: protocol,
    delay: z.int().min(2).max(60),
    timeout: z.int().min(1).max(59),
    max_retries: z.int().min(1).max(10),
    port: port.optional(),
    url_path: z.string().startsWith('/').optional(),
  })
  .refine(({ timeout, delay }) => timeout < delay, 'the timeout must be below the delay');

const settingsSchema = z.strictObject({
  name: nameOrRandom,
  algorithm: z.enum(['round_robin', 'weighted_round_robin', 'least_connections']),
  protocol,
  proxy_protocol: z.enum(['disabled', 'v1', 'v2']).default('disabled'),
  health_monitor: monitorSchema,
});
export const poolSchema = settingsSchema.extend({ members: z.array(memberSchema).default([]) });

/** A pool that fits beside the balancer's others. It is not stored yet. */
export function checkedPool(balancer: Balancer, others: readonly Pool[], asked: z.output<typeof settingsSchema>): Pool {
  const { name, algorithm, protocol, proxy_protocol: proxyProtocol } = asked;
  const { max_retries: maxRetries, url_path = '/', ...monitor } = asked.health_monitor;
  requireFreeName(others, name);
  withinQuota(others.length, 10, 'pools per load balancer');
  const urlPath = monitor.type === 'tcp' ? undefined : url_path;
  return {
    ...newPart(balancer),
    name,
    algorithm,
    protocol,
    proxyProtocol,
    monitor: { ...monitor, maxRetries, urlPath },
  };
}

export const poolReference = ({ region }: Balancer, { id, name, balancerId }: Pool) => ({
  id,
  name,
  href: hrefOf(region, `load_balancers/${balancerId}/pools/${id}`),
});

function settingsOf({ name, algorithm, protocol, proxyProtocol, monitor: { maxRetries, urlPath, ...monitor } }: Pool) {
  const health_monitor = { ...monitor, max_retries: maxRetries, url_path: urlPath };
  return { name, algorithm, protocol, proxy_protocol: proxyProtocol, health_monitor };
}

export function poolRoutes(app: App, { tables }: Account): void {
  const { pools, members, listeners } = tables;
  const path = '/load_balancers/:id/pools';
  const view = (c: Call, pool: Pool) => ({
    ...poolReference(balancerOf(c), pool),
    ...settingsOf(pool),
    created_at: pool.createdAt,
    failsafe_policy: { action: 'fail', healthy_member_threshold_count: 0 },
    members: members.where({ poolId: pool.id }).map((member) => memberReference(balancerOf(c), member)),
    provisioning_status: pool.status,
  });

  app.post(path, async (c) => {
    const asked = await body(c, poolSchema.shape);
    // The provider creates pools in parallel without a lock, so the service queues them.
    const balancer = requireIdle(c, balancerOf(c), 'update_pending');
    const pool = checkedPool(balancer, pools.where({ balancerId: balancer.id }), asked);
    const inline = checkedMembers(balancer, pool, asked.members).map((member) => members.put(member));
    pools.put(pool);
    changeBalancer(c, balancer, 'lb_pool.create', ...activate('pools', [pool]), ...activate('members', inline));
    return c.json(view(c, pool), 201);
  });
  app.get(path, (c) => c.json({ pools: pools.where({ balancerId: balancerOf(c).id }).map((pool) => view(c, pool)) }));
  app.get(`${path}/:pool`, (c) => c.json(view(c, poolOf(c))));
  app.patch(`${path}/:pool`, async (c) => {
    const patch = checked(z.looseObject({}), await json(c));
    const [old, balancer] = [poolOf(c), idleBalancer(c)];
    const others = pools.where({ balancerId: balancer.id }).filter(({ id }) => id !== old.id);
    const changed = checkedPool(balancer, others, checked(settingsSchema, { ...settingsOf(old), ...patch }));
    const pool = pools.put({ ...changed, id: old.id, createdAt: old.createdAt, status: 'update_pending' });
    changeBalancer(c, balancer, 'lb_pool.create', ...activate('pools', [pool]));
    return c.json(view(c, pool));
  });
  app.delete(`${path}/:pool`, (c) => {
    const [pool, balancer] = [poolOf(c), idleBalancer(c)];
    requireUnused(
      'pool',
      pool.name,
      listeners.where({ defaultPoolId: pool.id }).map(({ port }) => ({ name: `the listener on port ${port}` })),
    );
    pools.update(pool.id, { status: 'delete_pending' });
    changeBalancer(
      c,
      balancer,
      'lb_pool.delete',
      remove('pools', pool.id),
      ...retireMembers(tables, members.where({ poolId: pool.id })),
    );
    return c.body(null, 204);
  });
}
