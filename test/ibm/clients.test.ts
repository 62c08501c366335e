import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { describe, expect, it, onTestFinished } from 'vitest';
import { connectIbm } from '../../src/ibm/cloud.js';
import { findApiKey } from '../../src/ibm/credentials.js';
import { names, openBench, vpcRegion, zone } from './bench.ts';
import { buildCluster, maker } from './builder.ts';

const id = 'demo-x7k2p';

describe('a call', () => {
  it('outlasts resets, 429, 5xx and a refused token, and obeys Retry-After', async () => {
    const bench = await openBench();
    const pauses: number[] = [];
    const interval = (ms: number) => pauses.push(ms) * 0;
    const { endpoints, account } = bench;
    const cloud = connectIbm({ apiKey: account.apiKey, endpoints, signal: new AbortController().signal, interval });
    const faults = [{ status: 401 }, { reset: true }, { status: 429, retryAfter: 40 }, { status: 503 }];
    bench.faults({
      requests: [
        ...faults.map((fault) => ({ path: '/vpcs', times: 1, ...fault })),
        { path: '/token', status: 502, times: 1 },
      ],
    });
    expect(await cloud.vpc(vpcRegion).vpcs.list()).toEqual([]);
    expect(pauses).toHaveLength(5);
    expect(pauses).toContain(40_000);
    // Three logins and five lists.
    expect(bench.calls()).toBe(1 + 3 + 5);
  });

  it("gives up with the service, the call and IBM's words", async () => {
    const bench = await openBench();
    const workspace = await maker(bench).workspace('lab');
    await bench.cloud.accountId();
    bench.faults({ requests: [{ path: '/pvm-instances', status: 500, message: 'the host is on fire' }] });
    const earlier = bench.calls();
    await expect(bench.cloud.power({ guid: workspace.guid, zone }).machineNames()).rejects.toMatchObject({
      exitCode: 4,
      message: expect.stringMatching(/^Power VS: GET \S+\/pvm-instances failed \(500\): the host is on fire$/),
    });
    expect(bench.calls() - earlier).toBe(7);
  });

  it('does not take a failed login for the answer, nor show the key', async () => {
    const bench = await openBench();
    bench.faults({ requests: [{ path: '/token', status: 404, message: 'no such key as hunter2-secret' }] });
    const error = await bench
      .connect(undefined, 'hunter2-secret')
      .vpc(vpcRegion)
      .vpcs.get('any')
      .catch((e) => e);
    expect(error).toMatchObject({ exitCode: 4, next: 'Check the API key.' });
    expect(inspect(error, { depth: null, showHidden: true })).not.toContain('hunter2');
  });

  it('ends when it is interrupted', async () => {
    const bench = await openBench();
    const stop = new AbortController();
    const pending = bench.connect(stop.signal).iam.serviceIds();
    stop.abort(new Error('interrupted'));
    await expect(pending).rejects.toThrow('interrupted');
  });
});

it('finds the account and its resource groups', async () => {
  const { cloud, account, groups, idOf } = await openBench();
  expect(await cloud.accountId()).toBe(account.id);
  expect(await cloud.resources.groupId('main')).toBe(groups.main);
  expect(await cloud.resources.groupId('Default')).toBe(idOf('ibm_resource_group', 'Default'));
  await expect(cloud.resources.groupId('mian')).rejects.toMatchObject({
    exitCode: 3,
    message: expect.stringContaining('- main'),
  });
});

it('makes exactly one working key when a reply is lost', async () => {
  const bench = await openBench();
  const { iam, resources } = bench.cloud;
  const [serviceId, storage] = [await maker(bench).serviceId('robot'), await maker(bench).storage('files')];
  const lost = { method: 'POST', perform: true, times: 1 };
  bench.faults({
    requests: [
      { ...lost, path: '/apikeys', status: 500 },
      { ...lost, path: '/resource_keys', reset: true },
    ],
  });
  const key = await iam.createApiKey(serviceId.iam_id, 'minted');
  expect(await iam.apiKeys(serviceId.iam_id)).toMatchObject([{ id: key.id }]);
  expect(await bench.connect(undefined, key.apikey).accountId()).toBe(bench.account.id);
  const pair = await resources.createHmacKey(storage.guid, 'signing');
  expect(await resources.keys(storage.guid)).toEqual([{ id: pair.id, name: 'signing' }]);
});

it('says what right is missing when a new key comes back redacted, and deletes it', async () => {
  const { account, endpoints } = await openBench();
  const methods = [];
  const controller = createServer((request, response) => {
    methods.push(request.method);
    response.setHeader('Content-Type', 'application/json');
    response.end(JSON.stringify({ id: 'key', name: 'signing', credentials: { REDACTED: 'REDACTED' }, resources: [] }));
  });
  await once(controller.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => controller.close().closeAllConnections());
  const cloud = connectIbm({
    apiKey: account.apiKey,
    endpoints: {
      ...endpoints,
      IBMCLOUD_RESOURCE_CONTROLLER_API_ENDPOINT: `http://127.0.0.1:${controller.address().port}`,
    },
    signal: new AbortController().signal,
    interval: () => 0,
  });
  await expect(cloud.resources.createHmacKey('any', 'signing')).rejects.toMatchObject({
    message: expect.stringContaining('redacted'),
    next: expect.stringContaining('Administrator'),
  });
  expect(methods).toEqual(['GET', 'POST', 'DELETE']);
});

it('uploads an object that a presigned URL reads until its key is deleted', async () => {
  const bench = await openBench();
  const instance = await maker(bench).storage('files');
  await maker(bench).bucket(instance, 'configs');
  const storage = bench.cloud.storage(vpcRegion);
  const object = { bucket: 'configs', key: 'a b/bootstrap.ign' };
  await storage.upload(object, '{"é": 1} ');
  const pair = await bench.cloud.resources.createHmacKey(instance.guid, 'signing');
  await storage.checkKey(object, pair);
  const url = storage.presign(object, pair, { host: bench.endpoints.IBMCLOUD_COS_ENDPOINT, lifetimeSeconds: 60 });
  expect(await (await fetch(url)).text()).toBe('{"é": 1} ');
  expect(storage.presign(object, pair, { host: 's3.direct.example', lifetimeSeconds: 7200 })).toMatch(
    /^https:\/\/s3\.direct\.example\/configs\/a%20b\/bootstrap\.ign\?.*X-Amz-Expires=7200/,
  );
  await bench.cloud.resources.deleteKey(pair.id);
  await expect(storage.checkKey(object, pair)).rejects.toThrow(/with the signing key failed \(403\): \w+: /);
});

it('reads the router and the leases, and replaces members once the balancer is free', async () => {
  const bench = await openBench();
  const { workspace, dhcp, balancer, pool } = await buildCluster(bench, id, { until: 'machines' });
  const power = bench.cloud.power({ guid: workspace.guid, zone });
  expect(await power.routerState()).toBe('active');
  expect((await power.machineNames()).sort()).toEqual([`${id}-bootstrap`, `${id}-master-0`]);
  const leases = await power.leases(dhcp.id);
  expect(leases).toEqual(Array(2).fill({ address: expect.stringMatching(/^192\.168\./), mac: expect.any(String) }));

  bench.faults({ requests: [{ method: 'PUT', path: '/members', status: 409, times: 10 }] });
  const vpc = bench.cloud.vpc(vpcRegion);
  expect(await vpc.balancerStatus(balancer.id)).toBe('active');
  await vpc.replaceMembers(
    balancer.id,
    pool.id,
    leases.map(({ address }) => ({ address, port: 6443 })),
  );
  const members = (await vpc.members(balancer.id, pool.id).list()).map(({ target }) => ({ name: target.address }));
  expect(names(members)).toEqual(expect.arrayContaining(leases.map(({ address }) => address)));
});

it('takes the API key from the environment, else from the file, which it never writes or quotes', () => {
  const HOME = mkdtempSync(join(tmpdir(), 'installer-key-'));
  onTestFinished(() => rmSync(HOME, { recursive: true }));
  const env = { HOME, POWERVS_AUTH_FILEPATH: join(HOME, 'config.json') };
  expect(() => findApiKey({ HOME })).toThrow(/IBMCLOUD_API_KEY.*\.powervs/);
  writeFileSync(env.POWERVS_AUTH_FILEPATH, '{"apikey": "stale"}');
  expect(findApiKey(env)).toBe('stale');
  expect(findApiKey({ ...env, IC_API_KEY: '', IBMCLOUD_API_KEY: 'fresh\n', BM_API_KEY: 'later' })).toBe('fresh');
  expect(readFileSync(env.POWERVS_AUTH_FILEPATH, 'utf8')).toBe('{"apikey": "stale"}');
  writeFileSync(env.POWERVS_AUTH_FILEPATH, 'hunter2');
  expect(() => findApiKey(env)).toThrow(/^(?!.*hunter2)Cannot read the API key/);
});
