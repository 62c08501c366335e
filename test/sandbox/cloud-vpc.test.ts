import { expect, test } from 'vitest';
import { ok, openCloud, refused } from './cloud-fixture.ts';

const member = (last) => ({ port: 6443, target: { address: `192.168.0.${last}` } });
const pool = (name) => ({
  name,
  algorithm: 'round_robin',
  protocol: 'tcp',
  health_monitor: { type: 'https', delay: 5, timeout: 2, max_retries: 2, url_path: '/readyz' },
});

async function openBalancer() {
  const cloud = await openCloud();
  const before = cloud.account.inventory();
  const { vpc } = cloud;
  const parent = { id: (await ok(vpc('POST', '/vpcs', { name: 'net' }))).id };
  const subnet = await ok(
    vpc('POST', '/subnets', { vpc: parent, zone: { name: 'us-south-2' }, total_ipv4_address_count: 256 }),
  );
  const group = await ok(vpc('POST', '/security_groups', { name: 'api', vpc: parent }));
  const balancer = await ok(
    vpc('POST', '/load_balancers', {
      is_public: true,
      subnets: [{ id: subnet.id }],
      security_groups: [{ id: group.id }],
      pools: [{ ...pool('api'), members: [member(5)] }],
      listeners: [{ port: 6443, protocol: 'tcp', default_pool: { name: 'api' } }],
    }),
  );
  return { ...cloud, before, parent, subnet, group, balancer, path: `/load_balancers/${balancer.id}` };
}

test('a balancer takes one change at a time', async () => {
  const { vpc, path, balancer, hold, account } = await openBalancer();
  const members = `${path}/pools/${balancer.pools[0].id}/members`;
  hold('lb_pool_member.create');
  const put = await ok(vpc('PUT', members, { members: [member(9), member(7)] }));
  expect((await ok(vpc('GET', path))).provisioning_status).toBe('update_pending');
  await refused(vpc('POST', members, member(8)), 409, 'load_balancer_update_conflict');
  await refused(vpc('DELETE', path), 409, 'UPDATE_PENDING');
  const queued = await ok(vpc('POST', `${path}/pools`, pool('queued')));
  hold();
  expect((await ok(vpc('GET', `${path}/pools/${queued.id}`))).provisioning_status).toBe('active');
  await ok(vpc('PATCH', `${members}/${put.members[0].id}`, member(6)));
  await refused(vpc('POST', members, member(7)), 409, 'already has the member');
  const names = account
    .inventory()
    .filter(({ kind }) => kind === 'ibm_is_lb_pool_member')
    .map(({ name }) => name);
  expect(names).toEqual(['192.168.0.6:6443', '192.168.0.7:6443']);
});

test('pools and listeners are checked when made and when changed', async () => {
  const { vpc, path, balancer } = await openBalancer();
  const [{ id }] = balancer.pools;
  await refused(vpc('POST', `${path}/listeners`, { port: 6443, protocol: 'tcp' }), 409, 'already has a listener');
  await refused(
    vpc('POST', `${path}/listeners`, { port: 443, protocol: 'tcp', default_pool: { id } }),
    409,
    'another listener',
  );
  await refused(
    vpc('PATCH', `${path}/pools/${id}`, { health_monitor: { type: 'tcp', delay: 5, timeout: 5, max_retries: 2 } }),
    400,
    'below the delay',
  );
  expect(
    await ok(vpc('PATCH', `${path}/listeners/${balancer.listeners[0].id}`, { idle_connection_timeout: 600 })),
  ).toMatchObject({ idle_connection_timeout: 600, default_pool: { id } });
  await refused(vpc('DELETE', `${path}/pools/${id}`), 409, 'listener on port 6443');
});

test('rules have unique names and effects', async () => {
  const { vpc, group } = await openBalancer();
  const rules = `/security_groups/${group.id}/rules`;
  const rule = { name: 'api', direction: 'inbound', protocol: 'tcp', port_min: 6443, port_max: 6443 };
  const { id } = await ok(vpc('POST', rules, rule));
  await refused(vpc('POST', rules, { ...rule, port_max: 6444 }), 409, 'already in use');
  await refused(vpc('POST', rules, { ...rule, name: 'again' }), 409, 'Rule api is the same');
  await refused(vpc('POST', rules, { direction: 'inbound', protocol: 'all' }), 400, 'protocol');
  const remote = { cidr_block: '192.168.0.0/24' };
  expect(await ok(vpc('PATCH', `${rules}/${id}`, { remote }))).toMatchObject({ ...rule, id, remote });
});

test('deletes work only from the balancer outward, and leave nothing', async () => {
  const { vpc, path, parent, subnet, group, account, before } = await openBalancer();
  expect(subnet.ipv4_cidr_block).toBe('10.240.64.0/24');
  expect((await ok(vpc('PATCH', `/subnets/${subnet.id}`, { name: 'renamed' }))).name).toBe('renamed');
  const rest = [`/security_groups/${group.id}`, `/subnets/${subnet.id}`, `/vpcs/${parent.id}`];
  for (const blocked of rest) await refused(vpc('DELETE', blocked), 409, '_in_use');
  for (const next of [path, ...rest]) await ok(vpc('DELETE', next));
  expect(account.inventory()).toEqual(before);
});

test('VPCs have name rules, a region and a quota, and paging survives deletes', async () => {
  const { vpc } = await openCloud({ vpcRegion: 'eu-gb' });
  await refused(vpc('POST', '/vpcs', { name: 'Net-' }), 400, 'lower-case');
  for (let n = 0; n < 10; n++)
    expect((await ok(vpc('POST', '/vpcs', { name: `net-${n}` }))).crn).toContain(':is:eu-gb:');
  await refused(vpc('POST', '/vpcs', { name: 'more' }), 400, 'quota of 10');
  await refused(vpc('GET', '/vpcs?limit=101'), 400, 'limit');
  const deleted = [];
  for (let search = '?limit=3'; search;) {
    const { vpcs, next } = await ok(vpc('GET', `/vpcs${search}`));
    for (const { id } of vpcs) deleted.push(await ok(vpc('DELETE', `/vpcs/${id}`)));
    search = next && new URL(next.href).search;
  }
  expect(deleted).toHaveLength(10);
});
