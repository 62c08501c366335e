import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { regional } from '../../account/builders.js';
import { addressAt } from '../../account/cidr.js';
import type { Balancer, Listener, Member, Pool } from '../../account/model.js';
import { put, remove, update } from '../../account/operations.js';
import { type App, body, type Call, found, query, reference, refuse, withinQuota } from '../http.js';
import { startAndLimit } from '../paging.js';
import { activate, balancerOf, requireIdle, statusOf } from './busy.js';
import {
  groupFor,
  hrefOf,
  list,
  lookUp,
  nameOrRandom,
  referenceTo,
  requireAvailable,
  requireFreeName,
  resourceGroupField,
  resourceView,
} from './common.js';
import { checkedListener, listenerReference, listenerSettings } from './listeners.js';
import { checkedMembers } from './members.js';
import { checkedPool, poolReference, poolSchema } from './pools.js';
import { mostGroupsPerTarget } from './security-groups.js';

const balancerSchema = z.strictObject({
  name: nameOrRandom,
  is_public: z.boolean(),
  subnets: z.array(reference).min(1).max(15),
  security_groups: z.array(reference).max(mostGroupsPerTarget).default([]),
  resource_group: resourceGroupField,
  pools: z.array(poolSchema).default([]),
  listeners: z
    .array(listenerSettings.extend({ default_pool: z.strictObject({ name: z.string() }).optional() }))
    .default([]),
  logging: z.strictObject({ datapath: z.strictObject({ active: z.literal(false) }) }).optional(),
  route_mode: z.literal(false).optional(),
  is_private_path: z.literal(false).optional(),
});
type Asked = z.output<typeof balancerSchema>;

function checkedBalancer(c: Call, asked: Asked): Balancer {
  const { tables } = c.var.account;
  const resourceGroupId = groupFor(c, asked);
  const subnets = asked.subnets.map(({ id }) => lookUp(tables.subnets, 'subnet', id));
  const groups = asked.security_groups.map(({ id }) => lookUp(tables.securityGroups, 'security_group', id));
  const [vpcId = '', ...otherVpcs] = new Set([...subnets, ...groups].map((row) => row.vpcId));
  if (otherVpcs.length > 0) refuse(400, 'bad_field', 'The subnets and security groups must be in one VPC');
  const { region, defaultSecurityGroupId } = lookUp(tables.vpcs, 'vpc', vpcId);
  const neighbours = tables.balancers.where({ vpcId });
  subnets.forEach(requireAvailable);
  requireFreeName(neighbours, asked.name);
  withinQuota(tables.balancers.where({ region }).length, 50, 'load balancers per region');

  const taken = new Set(neighbours.flatMap(({ privateIps }) => privateIps));
  const freeAddress = (cidr: string, offset = 4): string =>
    taken.has(addressAt(cidr, offset)) ? freeAddress(cidr, offset + 1) : addressAt(cidr, offset);
  const base = regional('load-balancer', { name: asked.name, region, resourceGroupId });
  return {
    ...base,
    vpcId,
    status: 'create_pending',
    hostname: `${base.id.split('-')[1]}-${region}.lb.appdomain.cloud`,
    isPublic: asked.is_public,
    subnetIds: subnets.map(({ id }) => id),
    securityGroupIds: groups.length > 0 ? groups.map(({ id }) => id) : [defaultSecurityGroupId],
    privateIps: subnets.slice(0, 2).map(({ cidr }) => freeAddress(cidr)),
  };
}

function inlineParts(balancer: Balancer, asked: Asked) {
  const pools: Pool[] = [];
  const members: Member[] = [];
  const listeners: Listener[] = [];
  for (const entry of asked.pools) {
    const pool = checkedPool(balancer, pools, entry);
    pools.push(pool);
    members.push(...checkedMembers(balancer, pool, entry.members));
  }
  for (const { default_pool: wanted, ...entry } of asked.listeners) {
    const pool =
      wanted &&
      found(
        pools.find(({ name }) => name === wanted.name),
        `Pool ${wanted.name}`,
        'pool_not_found',
      );
    listeners.push(checkedListener(balancer, listeners, entry, pool));
  }
  return { pools, members, listeners };
}

function view(c: Call, balancer: Balancer) {
  const { tables } = c.var.account;
  const parts = { balancerId: balancer.id };
  const online = balancer.status === 'active';
  const addresses = online ? balancer.privateIps : [];
  return {
    ...resourceView(c, 'load_balancer', balancer),
    hostname: balancer.hostname,
    is_public: balancer.isPublic,
    access_mode: balancer.isPublic ? 'public' : 'private',
    provisioning_status: statusOf(c, balancer),
    operating_status: online ? 'online' : 'offline',
    subnets: balancer.subnetIds.map((id) => referenceTo('subnet', lookUp(tables.subnets, 'subnet', id))),
    security_groups: balancer.securityGroupIds.map((id) =>
      referenceTo('security_group', lookUp(tables.securityGroups, 'security_group', id)),
    ),
    pools: tables.pools.where(parts).map((pool) => poolReference(balancer, pool)),
    listeners: tables.listeners.where(parts).map((listener) => listenerReference(balancer, listener)),
    private_ips: addresses.map((address) => ({ address })),
    public_ips: balancer.isPublic
      ? addresses.map((address) => ({ address: address.replace(/.*\./, '203.0.113.') }))
      : [],
    profile: {
      name: 'dynamic',
      family: 'application',
      href: hrefOf(balancer.region, 'load_balancer/profiles/dynamic'),
    },
    availability: 'subnet',
    logging: { datapath: { active: false } },
    attached_load_balancer_pool_members: [],
    failsafe_policy_actions: ['fail', 'forward'],
    instance_groups_supported: true,
    is_private_path: false,
    route_mode: false,
    security_groups_supported: true,
    source_ip_session_persistence_supported: true,
    udp_supported: false,
  };
}

export function balancerRoutes(app: App, { tables, operations, faultFile }: Account): void {
  const partTables = ['pools', 'members', 'listeners'] as const;

  app.post('/load_balancers', async (c) => {
    const asked = await body(c, balancerSchema.shape);
    const balancer = checkedBalancer(c, asked);
    const parts = inlineParts(balancer, asked);
    tables.balancers.put(balancer);
    operations.apply(partTables.flatMap((table) => parts[table].map((part) => put(table, part))));
    const status = faultFile.fails('ibm_is_lb', balancer.name) ? 'failed' : 'active';
    const ready = partTables.flatMap((table) => activate(table, parts[table]));
    operations.schedule(balancer, ['lb.create', update('balancers', balancer.id, { status }), ...ready]);
    return c.json(view(c, balancer), 201);
  });
  app.get('/load_balancers', (c) =>
    list(c, 'load_balancers', tables.balancers.all(), (row) => view(c, row), query(c, startAndLimit)),
  );
  app.get('/load_balancers/:id', (c) => c.json(view(c, balancerOf(c))));
  app.delete('/load_balancers/:id', (c) => {
    const balancer = requireIdle(c, balancerOf(c), 'failed');
    const parts = partTables.flatMap((table) =>
      tables[table].where({ balancerId: balancer.id }).map(({ id }) => remove(table, id)),
    );
    tables.balancers.update(balancer.id, { status: 'delete_pending' });
    operations.schedule(balancer, ['lb.delete', remove('balancers', balancer.id), ...parts]);
    return c.body(null, 204);
  });
}
