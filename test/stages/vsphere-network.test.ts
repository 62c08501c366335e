import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { lifecyclesFor, schedule } from '../../dist/src/engine/schedule.js';
import { stages } from '../../dist/stages/stages.js';
import { balancerAdditions, balancerOf } from '../../dist/stages/vsphere/balancer/ignition.js';
import { balancerSetup } from '../../dist/stages/vsphere/balancer/setup.js';
import { foreseeAddresses } from '../../dist/stages/vsphere/network/addresses.js';
import { byLabel } from '../../dist/stages/vsphere/network/hosts.js';
import { checkNetworkAccess, withNetworkEnvironment } from '../../dist/stages/vsphere/network/index.js';
import { stepsOf } from '../../dist/stages/vsphere/steps.js';
import { networkBench, newState } from '../support/network-bench.ts';

const at = (host) => `192.0.2.${host}`;
const lists = {
  balancer: at(5),
  bootstrap: at(9),
  controlPlane: [20, 7, 21, 22].map(at),
  workers: [31, 30, 32].map(at),
};
const addressesFor = (state, changes) => foreseeAddresses(networkBench(state, changes).session);

describe('addresses', () => {
  test('a range is given out in order, and more workers move nobody', async () => {
    const state = await newState();
    const property = fc.property(fc.nat(254), fc.nat(119), fc.boolean(), async (start, workers, isOwn) => {
      const vsphere = {
        addresses: { range: `192.0.3.${start}-192.0.4.200` },
        balancer: isOwn ? { external: at(5) } : {},
      };
      const config = { networking: { machineNetwork: [{ cidr: '192.0.0.0/16' }] } };
      const given = byLabel(await addressesFor(state, { config, vsphere, workers }));
      const run = Array.from({ length: workers + (isOwn ? 4 : 5) }, (_, index) => start + index);
      const expected = run.map((host) => `192.0.${3 + (host >> 8)}.${host & 255}`);
      expect(Object.values(given)).toEqual(isOwn ? [at(5), ...expected] : expected);
      expect(byLabel(await addressesFor(state, { config, vsphere, workers: workers + 1 }))).toMatchObject(given);
    });
    await fc.assert(property, { seed: 8, numRuns: 12 });
  });

  test('those in use never shift, and the settings that find the records must stay', async () => {
    const state = await newState();
    const withLists = (changes, workers = 2) => ({
      vsphere: { addresses: { static: { ...lists, ...changes } } },
      workers,
    });
    const outputs = await addressesFor(state, withLists({}));
    expect(Object.values(byLabel(outputs))).toEqual([5, 9, 20, 7, 21, 31, 30].map(at));
    await state.saveRecord('addresses', { status: 'done', outputs });
    expect((await addressesFor(state, withLists({ bootstrap: at(8) }))).addresses.bootstrap).toBe(at(8));

    await state.saveRecord('cluster-records', { status: 'started', tags: [] });
    expect((await addressesFor(state, withLists({}, 3))).worker_addresses).toEqual(lists.workers);
    await expect(addressesFor(state, withLists({ bootstrap: at(8), workers: [31, 30, 9].map(at) }, 3))).rejects.toThrow(
      'bootstrap has 192.0.2.9, and would get 192.0.2.8',
    );
    await expect(addressesFor(state, withLists({}, 1))).rejects.toThrow(
      'worker-1 has 192.0.2.30, and would be dropped',
    );
    await expect(addressesFor(state, {})).rejects.toThrow('master-0 has 192.0.2.20, and would get 192.0.2.12');
    const { session } = networkBench(state, { vsphere: { dns: 'external' } });
    await expect(checkNetworkAccess(session)).rejects.toThrow('the cluster has records that we made');
  });
});

test('more workers are not built, or passed over in silence, until the network stage has their addresses', async () => {
  const state = await newState();
  const outputs = { ...(await addressesFor(state, {})), cluster: {}, placement: [] };
  for (const { name } of stepsOf({})) await state.saveRecord(name, { status: 'done', outputs });
  function scheduleOf(selected, workers) {
    const platform = { stages, steps: stepsOf(networkBench(state, { workers }).session) };
    return schedule({ platform, state }, { lifecycles: lifecyclesFor(stages, selected, {}) });
  }
  await expect(scheduleOf(['cluster'], 3)).rejects.toMatchObject({
    message: 'Stage network is out of date: it has addresses for 2 of the 3 workers in install-config.yaml.',
    next: expect.stringContaining('create cluster --stage network'),
  });
  for (const request of [
    [['cluster'], 2],
    [['post-bootstrap'], 3],
    [['network', 'cluster'], 3],
  ])
    await expect(scheduleOf(...request)).resolves.not.toEqual([]);
});

describe('the balancer', () => {
  async function additions(changes) {
    const { session } = networkBench(await newState(), changes);
    const { addresses } = await foreseeAddresses(session);
    return balancerAdditions(
      balancerOf({ cluster: session.config, addresses, balancer_setup: balancerSetup(session) }),
    );
  }

  test('is the same whatever the workers and the address of bootstrap', async () => {
    const withLists = (bootstrap, workers) => ({
      vsphere: { addresses: { static: { ...lists, bootstrap } } },
      workers,
    });
    expect(await additions(withLists(at(9), 0))).toEqual(await additions(withLists(at(8), 3)));
  });

  test('pulls through the proxy, but is never given its password', async () => {
    const proxied = (httpsProxy, image) => ({
      config: { proxy: { httpsProxy, noProxy: '.example.com' } },
      vsphere: { balancer: { image } },
    });
    const { contents } = (await additions(proxied('http://proxy.example.com:3128/'))).units[0];
    expect(contents).toContain('Environment="HTTPS_PROXY=http://proxy.example.com:3128"\n');
    expect(contents).toContain('Restart=always\n');

    const withPassword = 'http://user:hunter2@proxy.example.com:3128';
    const refusal = await additions(proxied(withPassword)).catch((error) => error);
    expect(refusal.message).toContain('through a proxy that needs a password');
    const mirrored = await additions(proxied(withPassword, 'registry.example.com:5000/haproxy:3.2'));
    expect(mirrored.units[0].contents).toContain('"registry.example.com:5000/haproxy:3.2"');
    expect(JSON.stringify([mirrored, refusal.message, refusal.next])).not.toContain('hunter2');
  });
});

test("Terraform gets our DNS key and server, none of the user's other DNS settings, and no phpIPAM token", async () => {
  const { session } = networkBench(await newState(), { dnsServer: (same) => same, dnsKeySecret: () => 'c2VjcmV0' });
  expect(withNetworkEnvironment({ HOME: '/home', DNS_UPDATE_REALM: 'x', PHPIPAM_TOKEN: 'y' }, session)).toEqual({
    HOME: '/home',
    DNS_UPDATE_SERVER: '192.0.2.53',
    DNS_UPDATE_PORT: '53',
    DNS_UPDATE_KEYNAME: 'installer.',
    DNS_UPDATE_KEYALGORITHM: 'hmac-sha256',
    DNS_UPDATE_KEYSECRET: 'c2VjcmV0',
  });
});
