import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { provider } from '../../src/sandbox/provider/ibm-cloud/provider.js';
import { IbmSession } from '../../src/sandbox/provider/ibm-cloud/session.js';
import { providerMirror } from '../support/provider-mirror.ts';
import { everyType, powerResources, ref, roundTrip, startBench, workspace } from './provider-bench.ts';

const vpc = { ibm_is_vpc: { it: { name: 'demo', tags: ['owner:demo'] } } };
const flat = (text) => text.replaceAll(/\s+/g, ' ');

test('every type is created, plans no change, imports as the real one does and is destroyed', async () => {
  const { before, built, after, imports, changesAfterImport } = await roundTrip('terraform');
  expect(new Set(imports.map(({ to }) => to.split('.')[0]))).toEqual(new Set(Object.keys(provider.types)));
  expect(built).toContainEqual(expect.objectContaining({ kind: 'ibm_is_lb', name: 'demo', tags: ['owner:demo'] }));
  expect(built).toContainEqual(expect.objectContaining({ kind: 'ibm_is_lb_pool_member', name: '192.168.0.11:6443' }));
  expect(changesAfterImport).toEqual([
    'replace ibm_pi_dhcp',
    'replace ibm_pi_image',
    'replace ibm_pi_instance',
    'update ibm_cos_bucket',
    'update ibm_iam_service_policy',
  ]);
  expect(after).toEqual(before);
});

test('an imported policy settles after one update', async () => {
  const { root } = await startBench();
  const policy = {
    iam_id: ref('ibm_iam_service_id.it.iam_id'),
    roles: ['Viewer'],
    resources: [{ resource_type: 'resource-group', resource: 'a' }],
  };
  const resources = { ibm_iam_service_id: { it: { name: 'demo' } }, ibm_iam_service_policy: { it: policy } };
  const first = root(resources);
  await first.apply();
  const second = root(resources, {
    import: first.state().map(({ type, instances }) => ({ to: `${type}.it`, id: instances[0].attributes.id })),
  });
  expect((await second.apply()).all).toContain('2 imported, 0 added, 1 changed');
  expect((await second.run('plan')).all).toContain('No changes');
});

test('a wrong region or a missing zone is refused', async () => {
  const { root } = await startBench();
  const key = (provider) => ({ provider, pi_cloud_instance_id: 'w', pi_key_name: 'k', pi_ssh_key: 'k' });
  const { all } = await root(
    {
      ibm_pi_key: { zoneless: key('ibm'), misplaced: key('ibm.mixed') },
      ibm_is_vpc: { it: { provider: 'ibm.power', name: 'demo' } },
      ibm_is_subnet: { it: { name: 'demo', vpc: 'v', zone: 'eu-de-1', total_ipv4_address_count: 8 } },
    },
    {
      provider: { ibm: [{}, { alias: 'power', region: 'dal' }, { alias: 'mixed', region: 'us-south', zone: 'dal10' }] },
    },
  ).apply();
  expect(flat(all)).toContain('option Zone is required');
  expect(flat(all)).toContain('the Power zone dal10 is in "dal"');
  expect(flat(all)).toContain('"dal" is not a VPC region');
  expect(flat(all)).toContain('The zone eu-de-1 is not in');
});

test('VPC calls are retried, a failed VPC passes and a tagging error is dropped, but one 503 fails a Power call', async () => {
  const { account, root, inject } = await startBench();
  inject({
    requests: [
      { method: 'POST', path: '/vpcs$', status: 503, times: 2 },
      { method: 'POST', path: '/ssh-keys$', status: 503, times: 1 },
      { path: '/tags/attach', status: 400 },
    ],
    fail: [{ kind: 'ibm_is_vpc' }],
  });
  const stack = root({ ...vpc, ibm_resource_instance: { power: workspace }, ibm_pi_key: powerResources().ibm_pi_key });
  const { all } = await stack.apply();
  expect(all.match(/Error: .*/g)).toEqual([expect.stringContaining('[POST /v1/ssh-keys] (status 503)')]);
  expect(stack.state().find(({ type }) => type === 'ibm_is_vpc').instances[0].attributes.status).toBe('failed');
  expect(account.inventory().find(({ kind }) => kind === 'ibm_is_vpc').tags).toEqual([]);
});

test('an interrupt leaves a VPC tainted, and nothing of an image that is still importing', async () => {
  const { account, root, inject } = await startBench();
  inject({ latencies: ['vpc.create', 'image.import'].map((operation) => ({ operation, seconds: 'never' })) });
  const stack = root({
    ...vpc,
    ibm_resource_instance: { power: workspace },
    ibm_pi_image: powerResources().ibm_pi_image,
  });
  const running = stack.apply();
  await vi.waitUntil(() => account.tables.jobs.all().length > 0 && account.tables.vpcs.all().length > 0, 60_000);
  running.kill('SIGINT');
  expect((await running).exitCode).toBe(1);
  expect(stack.state().flatMap(({ type, instances }) => instances.map(({ status }) => [type, status]))).toEqual([
    ['ibm_is_vpc', 'tainted'],
    ['ibm_resource_instance', undefined],
  ]);
});

test('a machine takes no update at health WARNING, and blocks the plan once it is gone', async () => {
  const { account, root, inject } = await startBench();
  inject({ latencies: [{ operation: 'instance.lease_to_ok', seconds: 'never' }] });
  const resources = powerResources();
  const stack = root(resources);
  expect((await stack.apply()).all).toContain('Apply complete');
  stack.write({
    ...resources,
    ibm_pi_instance: { it: { ...resources.ibm_pi_instance.it, pi_user_tags: ['new'] } },
  });
  expect(flat((await stack.apply()).all)).toContain('health in the WARNING State');
  account.tables.machines.delete(account.tables.machines.all()[0].id);
  expect(flat((await stack.run('plan')).all)).toMatch(/Error: .*pvm-instances.*\[404\]/);
});

test('Terraform installs it from a mirror and launches it', async () => {
  const { dir, account, env, root } = await startBench();
  const stack = root(
    { ibm_iam_service_id: { it: { name: 'demo' } } },
    { provider: undefined },
    { ...env, ...providerMirror(dir) },
  );
  expect((await stack.run('init')).exitCode).toBe(0);
  expect(readFileSync(join(stack.cwd, '.terraform.lock.hcl'), 'utf8')).toMatch(/ibm-cloud\/ibm.*\s+version += "2.5.0"/);
  expect((await stack.apply()).all).toContain('Apply complete');
  expect(account.inventory()).toContainEqual(expect.objectContaining({ kind: 'ibm_iam_service_id', name: 'demo' }));
});

test('tags and rules are updated in place, and a bucket goes with its contents', async () => {
  const { account, env, root } = await startBench();
  const {
    ibm_cos_bucket,
    ibm_is_security_group,
    ibm_is_security_group_rule: rules,
    ibm_resource_instance,
  } = everyType(account);
  const resources = { ...vpc, ibm_cos_bucket, ibm_is_security_group, ibm_resource_instance };
  const stack = root({ ...resources, ibm_is_security_group_rule: rules });
  await stack.apply();
  const session = new IbmSession(
    { env, speed: () => 1 },
    { ibmcloud_api_key: account.apiKey },
    new AbortController().signal,
  );
  await session.call({ service: 'COS', method: 'PUT', path: '/demo-bucket/a%20b/c', body: 'text' });
  stack.write({
    ibm_is_security_group,
    ibm_resource_instance,
    ibm_is_vpc: { it: { name: 'demo', tags: ['team:blue'] } },
    ibm_is_security_group_rule: { it: { ...rules.it, remote: '10.1.2.3' } },
  });
  expect((await stack.apply()).all).toContain('0 added, 2 changed, 1 destroyed');
  expect(account.inventory().find(({ kind }) => kind === 'ibm_is_vpc').tags).toEqual(['team:blue']);
  expect(account.tables.buckets.all()).toEqual([]);
  expect((await stack.run('plan')).all).toContain('No changes');
});
