import * as z from 'zod';
import type { Account } from '../../account/account.js';
import type { Balancer, Listener, Pool } from '../../account/model.js';
import { remove } from '../../account/operations.js';
import { type App, body, type Call, checked, found, json, reference, refuse, withinQuota } from '../http.js';
import { activate, balancerOf, changeBalancer, idleBalancer, newPart } from './busy.js';
import { hrefOf } from './common.js';
import { poolOf } from './members.js';
import { poolReference } from './pools.js';
import { port } from './rules.js';

export const listenerSettings = z.strictObject({
  port: port.optional(),
  port_min: port.optional(),
  port_max: port.optional(),
  protocol: z.enum(['tcp', 'http']),
  accept_proxy_protocol: z.boolean().default(false),
  connection_limit: z.int().min(1).max(15000).default(15000),
  idle_connection_timeout: z.int().min(50).max(7200).default(50),
});
const listenerSchema = listenerSettings.extend({ default_pool: reference.optional() });

/** A listener that fits beside the balancer's others. It is not stored yet. */
export function checkedListener(
  balancer: Balancer,
  others: readonly Listener[],
  asked: z.output<typeof listenerSettings>,
  pool: Pool | undefined,
): Listener {
  const [port, ...more] = new Set([asked.port, asked.port_min, asked.port_max].filter((given) => given !== undefined));
  if (port === undefined || more.length > 0)
    refuse(400, 'bad_field', 'A listener of an application load balancer has one port');
  if (pool && (pool.protocol === 'tcp') !== (asked.protocol === 'tcp')) {
    refuse(400, 'listener_pool_protocol_conflict', `Pool ${pool.name} does not speak ${asked.protocol}`);
  }
  withinQuota(others.length, 10, 'listeners per load balancer');
  if (others.some((other) => other.port === port))
    refuse(409, 'listener_duplicate_port', `Port ${port} already has a listener`);
  if (pool && others.some((other) => other.defaultPoolId === pool.id)) {
    refuse(409, 'pool_in_use', `Pool ${pool.name} is the default of another listener`);
  }
  return {
    ...newPart(balancer),
    port,
    protocol: asked.protocol,
    defaultPoolId: pool?.id,
    idleTimeout: asked.idle_connection_timeout,
    acceptProxyProtocol: asked.accept_proxy_protocol,
    connectionLimit: asked.connection_limit,
  };
}

export const listenerReference = ({ region }: Balancer, { id, balancerId }: Listener) => ({
  id,
  href: hrefOf(region, `load_balancers/${balancerId}/listeners/${id}`),
});

const settingsOf = (listener: Listener) => ({
  port: listener.port,
  protocol: listener.protocol,
  accept_proxy_protocol: listener.acceptProxyProtocol,
  connection_limit: listener.connectionLimit,
  idle_connection_timeout: listener.idleTimeout,
});

const view = (c: Call, listener: Listener) => ({
  ...listenerReference(balancerOf(c), listener),
  ...settingsOf(listener),
  port_min: listener.port,
  port_max: listener.port,
  created_at: listener.createdAt,
  default_pool: listener.defaultPoolId && poolReference(balancerOf(c), poolOf(c, listener.defaultPoolId)),
  provisioning_status: listener.status,
});

export function listenerRoutes(app: App, { tables: { listeners } }: Account): void {
  const path = '/load_balancers/:id/listeners';
  const listenersOf = (c: Call) => listeners.where({ balancerId: balancerOf(c).id });
  const listenerOf = (c: Call, id: string) =>
    found(
      listenersOf(c).find((row) => row.id === id),
      `Listener ${id}`,
      'listener_not_found',
    );

  function store(c: Call, asked: z.output<typeof listenerSchema>, old?: Listener) {
    const balancer = idleBalancer(c);
    const others = listenersOf(c).filter(({ id }) => id !== old?.id);
    const listener = listeners.put({
      ...checkedListener(balancer, others, asked, asked.default_pool && poolOf(c, asked.default_pool.id)),
      ...(old && { id: old.id, createdAt: old.createdAt, status: 'update_pending' }),
    });
    changeBalancer(c, balancer, 'lb_listener.create', ...activate('listeners', [listener]));
    return view(c, listener);
  }

  app.post(path, async (c) => c.json(store(c, await body(c, listenerSchema.shape)), 201));
  app.get(path, (c) => c.json({ listeners: listenersOf(c).map((listener) => view(c, listener)) }));
  app.get(`${path}/:listener`, (c) => c.json(view(c, listenerOf(c, c.req.param('listener')))));
  app.patch(`${path}/:listener`, async (c) => {
    const patch = checked(z.looseObject({}), await json(c));
    const old = listenerOf(c, c.req.param('listener'));
    const default_pool = old.defaultPoolId && { id: old.defaultPoolId };
    return c.json(store(c, checked(listenerSchema, { ...settingsOf(old), default_pool, ...patch }), old));
  });
  app.delete(`${path}/:listener`, (c) => {
    const { id } = listenerOf(c, c.req.param('listener'));
    changeBalancer(c, idleBalancer(c), 'lb_listener.delete', remove('listeners', id));
    listeners.update(id, { status: 'delete_pending' });
    return c.body(null, 204);
  });
}
