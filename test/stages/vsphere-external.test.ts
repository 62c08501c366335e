import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { exportStacks, groundworkFor } from '../../dist/src/engine/export.js';
import { kindsOf } from '../../dist/src/engine/stack/states.js';
import { isStack } from '../../dist/src/engine/steps.js';
import { destroyBootstrap, destroyEverything, sweepClean } from '../../dist/src/engine/teardown.js';
import { previewNetwork } from '../../dist/stages/vsphere/network/index.js';
import { addRecord } from '../../src/sandbox/dns/zones.js';
import { addAddress } from '../../src/sandbox/phpipam/addresses.js';
import { sandboxSecrets } from '../../src/sandbox/vsphere/access.js';
import { openSite, usualSite } from '../sandbox/site-fixture.ts';
import { newFolder } from '../support/install-dir.ts';
import { networkBench, newState } from '../support/network-bench.ts';

const at = (host) => `192.0.2.${host}`;
const domain = 'lab.example.com';
const withIpam = { dns: 'external', addresses: { phpipam: usualSite.phpipam } };

/** A site whose user keeps the records, and makes them as soon as an address is known. */
async function externalSite(changes = {}) {
  const site = await openSite({ domain, dns: undefined, ...changes });
  onTestFinished(site.close);
  const parts = {
    env: site.env,
    trust: async () => ({ authorities: [site.ca] }),
    dnsServer: () => ({ host: '127.0.0.1', port: site.dnsPort }),
    phpipamToken: () => sandboxSecrets.PHPIPAM_TOKEN,
  };
  return {
    ...site,
    bench: (state, more) => networkBench(state, { ...parts, ...more }),
    reserved: () => site.tables.ipamAddresses.all().filter(({ fields }) => fields.owner),
  };
}

test('external records are printed and checked, and the user is told what their balancer needs and what to remove', async () => {
  const addresses = { bootstrap: at(10), controlPlane: [11, 12, 13].map(at), workers: [14, 15].map(at) };
  const site = await externalSite({ addresses, userBalancer: at(5) });
  const state = await newState();
  const vsphere = { dns: 'external', balancer: { external: at(5) } };
  const add = (name, data) => addRecord(site.tables, { zone: 'example.com', name, type: 'A', data, ttl: 60 });
  const remove = (name, data) => site.tables.zoneRecords.delete(`${name} A ${data}`);
  const { create, said, installation, session } = site.bench(state, { vsphere });
  const failure = async () => {
    session.pacing.timeoutMs = 1;
    const { exitCode, message } = await create().catch((error) => error);
    session.pacing.timeoutMs = undefined;
    expect(exitCode).toBe(4);
    return message.split('\n  - ').slice(1);
  };

  add(`api.${domain}`, at(6));
  const wrongRecords = [
    { name: `master-1.${domain}`, data: at(99) },
    { name: '15.2.0.192.in-addr.arpa', type: 'PTR' },
  ];
  site.faults({ wrongRecords });
  remove(`*.apps.${domain}`, at(5));
  expect(await failure()).toEqual([
    `api.${domain} holds 192.0.2.6 as well, and needs only 192.0.2.5`,
    `*.apps.${domain} has no A record, and needs 192.0.2.5`,
    `master-1.${domain} holds 192.0.2.99, and needs 192.0.2.12`,
    `15.2.0.192.in-addr.arpa has no PTR record, and needs worker-1.${domain}`,
  ]);
  expect(said.join('\n')).toMatch(/^ {2}\*\.apps\.lab\.example\.com\. +60 IN A +192\.0\.2\.5$/m);
  expect(said.join('\n')).toMatch(/^ {2}10\.2\.0\.192\.in-addr\.arpa\. +60 IN PTR bootstrap\.lab\.example\.com\.$/m);
  expect(said.join('\n')).not.toContain(`balancer.${domain}`);
  expect(said.join('\n')).toMatch(/22623 to .*192\.0\.2\.10\. .* only clients in 192\.0\.2\.0\/24/);

  site.faults({});
  remove(`api.${domain}`, at(6));
  add(`*.apps.${domain}`, at(5));
  add(`*.${domain}`, at(5));
  expect(await failure()).toEqual([expect.stringContaining(`the wildcard record *.${domain}`)]);
  remove(`*.${domain}`, at(5));
  await create();

  said.length = 0;
  await destroyBootstrap(installation);
  expect(said).toEqual([
    expect.stringContaining('Take 192.0.2.10 out of your balancer now'),
    expect.stringMatching(/^Remove these.*\n {2}bootstrap\..*\n {2}10\.2\.0\.192\..*$/),
  ]);

  // The bootstrap machine's address may be someone else's by now.
  const later = site.bench(state, { vsphere });
  await state.saveRecord('load-balancers', { status: 'started' });
  await later.create();
  expect(later.said.join('\n')).toContain('80 and 443 to 192.0.2.14, 192.0.2.15, and to 192.0.2.11');
  expect(later.said.join('\n')).not.toContain('192.0.2.10');

  await destroyEverything(installation, async () => undefined);
  expect(said.at(-1)).toMatch(/^Remove .*api-int\..*worker-1\./s);
});

test("phpIPAM keeps the bootstrap machine's address until the balancer has dropped it, and the sweep frees the rest", async () => {
  const site = await externalSite();
  const state = await newState();
  const { create, said, installation, session, preflight } = site.bench(state, {
    vsphere: withIpam,
    machines: ['lab-abcde-balancer'],
  });
  expect(await preflight()).toBe('');
  const foreseen = await previewNetwork(session);
  expect(site.reserved()).toEqual([]);
  const { addresses, worker_addresses } = await create();
  expect(foreseen).toMatchObject({ addresses, worker_addresses });
  expect(JSON.stringify(await state.record('addresses'))).not.toContain(sandboxSecrets.PHPIPAM_TOKEN);

  const bootstrapIsKept = async () => {
    await destroyBootstrap(installation);
    return site.reserved().some(({ ip }) => ip === addresses.bootstrap);
  };
  expect(await bootstrapIsKept()).toBe(true);
  expect(said.at(-1)).toMatch(/stays reserved .* status at .*:9000 cannot be read/);
  const statuses = ['DOWN', 'UP', 'DOWN', 'MAINT (resolution)'];
  const page = createServer((_, response) =>
    response.end(`# pxname,svname,status\napi,bootstrap,MAINT\nmachine-config,bootstrap,${statuses.shift()}\n`),
  );
  site.proxy.add((target) =>
    target === `${addresses.balancer}:9000` ? (to) => page.emit('connection', to) : undefined,
  );
  expect(await bootstrapIsKept()).toBe(true);
  expect(said.at(-1)).toContain('the balancer still lists it');
  // Where the record was ours to remove, the balancer is waited for.
  const managed = site.bench(state, { vsphere: { addresses: withIpam.addresses } }).installation;
  const pace = { ...managed.pacing, waitingFor: () => undefined };
  await managed.platform.afterDestroy('bootstrap', await kindsOf(installation), pace);
  expect(statuses).toEqual([]);
  expect(await bootstrapIsKept()).toBe(false);

  // Bootstrap is not reserved again, so a new worker may have its address.
  const grown = site.bench(state, { vsphere: withIpam, workers: 3 });
  expect((await grown.create()).worker_addresses).toEqual([...worker_addresses, addresses.bootstrap]);
  await destroyBootstrap(grown.installation);
  expect(site.reserved()).toHaveLength(7);

  await expect(site.bench(state, { vsphere: { dns: 'external' } }).create()).rejects.toThrow(
    "no longer names phpIPAM's subnet 7",
  );
  const stranger = addAddress(site.tables, { subnetId: '7', ip: at(200), fields: { owner: 'lab-abcde' } });
  await sweepClean(grown.installation, (await kindsOf(grown.installation)).slice(1));
  expect(site.reserved()).toEqual([stranger]);
});

test('installs that reserve at the same time get different addresses, and an export reserves none', async () => {
  const site = await externalSite();
  const managed = site.bench(await newState(), { vsphere: { addresses: withIpam.addresses } });
  const { platform } = managed.installation;
  const stacks = platform.steps.filter(isStack);
  expect(groundworkFor(platform, stacks)).toEqual(['manifests']);
  await managed.installation.state.saveRecord('manifests', { status: 'done', outputs: { cluster: {} } });
  await expect(exportStacks(managed.installation, stacks, newFolder())).rejects.toThrow('the step addresses');

  const installs = ['lab-aaaaa', 'lab-bbbbb', 'lab-ccccc'].map(async (infraId) => {
    const { installation } = site.bench(await newState(infraId), { vsphere: withIpam, workers: 0 });
    const task = installation.platform.steps.find(({ name }) => name === 'addresses');
    const { addresses } = await task.run({}, { ...installation.pacing, waitingFor: () => undefined });
    return Object.values(addresses).flat();
  });
  const given = (await Promise.all(installs)).flat();
  expect(new Set(given).size).toBe(15);
  expect(given.sort()).toEqual(
    site
      .reserved()
      .map(({ ip }) => ip)
      .sort(),
  );

  const unlisted = site.bench(await newState(), { vsphere: { ...withIpam, gateway: at(254) } });
  expect(await unlisted.preflight()).toContain("refusal phpIPAM's subnet 7 takes 192.0.2.254 for free");
});
