import { recordsOf, textAt, type Value, type Values } from '../values.js';
import type { Resource, ResourceType } from './api.js';
import { writeTags } from './tags.js';
import { find, postTaggable, readTaggable, remove, settled, vpcApi } from './vpc-api.js';

const pluck = (items: Value | undefined, field: string): string[] =>
  recordsOf(items).map((item) => textAt(item, field));

export const balancer: ResourceType = {
  arguments: ['name', 'resource_group', 'tags', 'type', 'subnets', 'security_groups'],
  updates: ['tags'],
  async create(balancer) {
    await postTaggable(balancer, '/load_balancers', {
      is_public: balancer.text('type') === 'public',
      is_private_path: balancer.text('type') === 'private_path' || undefined,
      subnets: balancer.texts('subnets').map((id) => ({ id })),
      security_groups: balancer.get('security_groups') && balancer.texts('security_groups').map((id) => ({ id })),
    });
    await settled(balancer, 'create', `/load_balancers/${balancer.id}`);
    await writeTags(balancer, 'tags');
  },
  async read(balancer) {
    const found = await readTaggable(balancer, `/load_balancers/${balancer.id}`);
    if (!found) return false;
    balancer.copy(
      found,
      ['hostname', 'operating_status', 'route_mode', 'access_mode', 'availability', 'udp_supported'],
      {
        status: 'provisioning_status',
        profile: 'profile.name',
      },
    );
    balancer.set({
      type: found.is_public ? 'public' : 'private',
      public_ips: pluck(found.public_ips, 'address'),
      private_ips: pluck(found.private_ips, 'address'),
      subnets: pluck(found.subnets, 'id'),
      security_groups: pluck(found.security_groups, 'id'),
    });
    return true;
  },
  update: (balancer) => writeTags(balancer, 'tags'),
  delete: (balancer) => remove(balancer, `/load_balancers/${balancer.id}`),
};

/** A pool, listener or member: a part of a balancer, which takes one change at a time. */
interface Part extends Pick<ResourceType, 'arguments' | 'updates'> {
  /** The collections that lead to it from the balancer. */
  collections: string[];
  /** The IDs that lead to its collection, the balancer's first. */
  parents(part: Resource): string[];
  createsUnlocked?: boolean;
  body(part: Resource): object;
  readBack(part: Resource, found: Values): void;
}

function partOfBalancer({ collections, parents, createsUnlocked, body, readBack, ...row }: Part): ResourceType {
  const levels = ['load_balancers', ...collections];
  const idsOf = (part: Resource): string[] => part.idParts(levels.join('/'));
  const pathOf = (ids: string[]): string => ids.map((id, level) => `/${levels[level]}/${id}`).join('');
  const locked = (part: Resource, ids: string[], work: () => Promise<void>): Promise<void> =>
    part.session.exclusively(pathOf(ids.slice(0, 1)), work);

  /** Waits for the innermost first, and for the balancer last. */
  async function allSettled(part: Resource, phase: 'create' | 'update' | 'delete', ids: string[]): Promise<void> {
    for (let depth = ids.length; depth > 0; depth--) await settled(part, phase, pathOf(ids.slice(0, depth)));
  }

  return {
    ...row,
    create(part) {
      const ids = parents(part);
      const work = async (): Promise<void> => {
        await allSettled(part, 'create', ids);
        const made = await vpcApi(part).post(`${pathOf(ids)}/${levels.at(-1)}`, body(part));
        part.id = [...ids, made.id].join('/');
        await allSettled(part, 'create', idsOf(part));
      };
      return createsUnlocked ? work() : locked(part, ids, work);
    },
    async read(part) {
      const found = await find(part, pathOf(idsOf(part)));
      if (!found) return false;
      readBack(part, found);
      part.copy(await vpcApi(part).get(pathOf(idsOf(part).slice(0, 1))), [], { lb: 'id', related_crn: 'crn' });
      return true;
    },
    update: (part) =>
      locked(part, idsOf(part), async () => {
        await allSettled(part, 'update', idsOf(part));
        await vpcApi(part).patch(pathOf(idsOf(part)), body(part));
        await allSettled(part, 'update', idsOf(part));
      }),
    delete: (part) =>
      locked(part, idsOf(part), async () => {
        const ids = idsOf(part);
        if (!(await find(part, pathOf(ids)))) return;
        await allSettled(part, 'delete', ids);
        await remove(part, pathOf(ids));
        await allSettled(part, 'delete', ids.slice(0, -1));
      }),
  };
}

/** A pool may be named as `balancer/pool` or by its bare ID. */
const barePool = (id: string): string => id.split('/')[1] ?? id;

const MONITOR = {
  health_delay: 'delay',
  health_retries: 'max_retries',
  health_timeout: 'timeout',
  health_type: 'type',
  health_monitor_url: 'url_path',
  health_monitor_port: 'port',
};
const POOL_FIELDS = ['name', 'algorithm', 'protocol', ...Object.keys(MONITOR)];

export const pool = partOfBalancer({
  arguments: ['lb', ...POOL_FIELDS],
  updates: POOL_FIELDS,
  collections: ['pools'],
  parents: (pool) => [pool.text('lb')],
  createsUnlocked: true,
  body: (pool) => ({
    name: pool.get('name'),
    algorithm: pool.get('algorithm'),
    protocol: pool.get('protocol'),
    health_monitor: Object.fromEntries(Object.entries(MONITOR).map(([name, field]) => [field, pool.get(name)])),
  }),
  readBack(pool, found) {
    pool.copy(found, ['name', 'algorithm', 'protocol', 'provisioning_status', 'proxy_protocol'], { pool_id: 'id' });
    for (const monitor of recordsOf(found.health_monitor)) pool.copy(monitor, [], MONITOR);
  },
});

const LISTENER_FIELDS = ['port', 'protocol', 'default_pool', 'idle_connection_timeout', 'connection_limit'];

export const listener = partOfBalancer({
  arguments: ['lb', ...LISTENER_FIELDS],
  updates: LISTENER_FIELDS,
  collections: ['listeners'],
  parents: (listener) => [listener.text('lb')],
  body: (listener) => ({
    port: listener.get('port'),
    protocol: listener.get('protocol'),
    default_pool: listener.get('default_pool') && { id: barePool(listener.text('default_pool')) },
    idle_connection_timeout: listener.get('idle_connection_timeout'),
    connection_limit: listener.get('connection_limit'),
  }),
  readBack(listener, found) {
    listener.copy(
      found,
      [
        'port',
        'port_min',
        'port_max',
        'protocol',
        'accept_proxy_protocol',
        'idle_connection_timeout',
        'connection_limit',
      ],
      {
        listener_id: 'id',
        default_pool: 'default_pool.id',
        status: 'provisioning_status',
      },
    );
  },
});

export const poolMember = partOfBalancer({
  arguments: ['lb', 'pool', 'port', 'target_address'],
  updates: ['port', 'target_address'],
  collections: ['pools', 'members'],
  parents: (member) => [member.text('lb'), barePool(member.text('pool'))],
  body: (member) => ({ port: member.get('port'), target: { address: member.get('target_address') } }),
  readBack(member, found) {
    member.copy(found, ['port', 'weight', 'provisioning_status', 'health', 'href'], {
      target_address: 'target.address',
    });
    member.set({ pool: barePool(member.id), target_id: '', target_fqdn: '' });
  },
});
