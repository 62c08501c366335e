import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { dnsProvider } from '../../dist/src/bindings/provider.js';
import { lookUp } from '../../dist/src/dns/query.js';
import { kindsOf } from '../../dist/src/engine/stack/states.js';
import { survey } from '../../dist/src/engine/survey.js';
import { destroyBootstrap, destroyEverything, sweepClean } from '../../dist/src/engine/teardown.js';
import { networkKinds } from '../../dist/stages/vsphere/network/index.js';
import { engineWith, eventually } from '../recovery/support.ts';
import { startBind } from '../support/bind.ts';
import { newFolder } from '../support/install-dir.ts';
import { networkBench, newState } from '../support/network-bench.ts';
import { mirrorOf } from '../support/provider-mirror.ts';

const ptr = (host) => `${host}.2.0.192.in-addr.arpa`;
const owner = '_installer-owner.lab.example.com';

async function site(zones = ['example.com', '2.0.192.in-addr.arpa']) {
  const bind = await startBind(zones);
  const folder = newFolder();
  const program = which.sync(`terraform-provider-dns_v${dnsProvider.version}`);
  const parts = {
    dnsServer: () => bind.server.endpoint,
    dnsKeySecret: () => bind.secret,
    terraformEnv: mirrorOf(folder, [dnsProvider], (path) => symlinkSync(program, path)),
    cacheDir: join(folder, 'cache'),
  };
  return {
    ...bind,
    bench: (state, changes) => networkBench(state, { ...parts, ...changes }),
    held: (name, type = 'A') => lookUp(bind.server, name, type),
  };
}

test('BIND takes the records from the real provider, and gives up only ours', async () => {
  const { bench, held, update, secret } = await site();
  const state = await newState();
  // A wildcard further up answers for every name of the cluster, until the cluster has a record.
  await update('add *.example.com 60 A 198.51.100.7', 'add *.example.com 60 TXT "v=spf1 -all"');
  expect(await bench(state).preflight()).toBe('');
  await bench(state).create();
  for (const name of ['api', 'api-int', 'console.apps', 'balancer'])
    expect(await held(`${name}.lab.example.com`)).toEqual(['192.0.2.10']);
  expect(await held('worker-1.lab.example.com')).toEqual(['192.0.2.16']);
  expect(await held(ptr(11), 'PTR')).toEqual(['bootstrap.lab.example.com']);
  expect(await held(owner, 'TXT')).toEqual(['installer.resource-owner:lab-abcde']);
  for (const key of await state.store.list('')) expect(String(await state.store.read(key))).not.toContain(secret);

  // Another install of the same name and addresses can neither build nor destroy.
  const rival = bench(await newState('lab-other'));
  expect(await rival.preflight()).toContain('lab.example.com belongs to installer.resource-owner:lab-abcde');
  await expect(rival.create()).rejects.toThrow(/_installer-owner.* already exists, and it holds .*lab-abcde/);
  await destroyEverything(rival.installation, async () => undefined);
  expect(await held('api.lab.example.com')).toEqual(['192.0.2.10']);

  // A lost state is adopted, a deleted record comes back, and a new worker gets its own.
  await state.forget('cluster-records');
  await update('delete master-0.lab.example.com');
  const grown = bench(state, { workers: 3 });
  await grown.create();
  const did = (action) => grown.events.flatMap((event) => (event.action === action ? [event.resource] : [])).sort();
  expect(did('adopted')).toEqual([
    ...['api', 'api-int', 'apps'].map((name) => `dns_a_record_set.${name}`),
    'dns_txt_record_set.owner',
  ]);
  expect(did('created')).toEqual([
    'dns_a_record_set.master-0',
    'dns_a_record_set.worker-2',
    'dns_ptr_record.worker-2-ptr',
  ]);

  // A stranger adds to one set of ours, and has the PTR record of the next worker's address.
  await update('add worker-0.lab.example.com 60 A 198.51.100.9', `add ${ptr(18)} 60 PTR printer.example.com.`);
  await expect(bench(state, { workers: 4 }).create()).rejects.toThrow(/already exists, and it holds/);
  expect(await held('worker-0.lab.example.com')).toEqual(['192.0.2.15', '198.51.100.9']);
  expect(await held('worker-3.lab.example.com')).toEqual([]);

  await update('add bootstrap.lab.example.com 60 A 198.51.100.9');
  await destroyBootstrap(grown.installation);
  expect(await held(ptr(11), 'PTR')).toEqual([]);
  expect(await held('bootstrap.lab.example.com')).toEqual(['192.0.2.11', '198.51.100.9']);

  // The sweep needs no state, and a wildcard that hides its deletes does not keep it going.
  await update('add *.lab.example.com 60 A 192.0.2.10');
  const { state: _, ...services } = bench(state).session;
  await sweepClean(grown.installation, await networkKinds(services, 'lab-abcde'));
  await update('delete *.lab.example.com');
  for (const name of ['api', 'api-int', '*.apps', 'balancer', 'master-0', 'worker-2'])
    expect(await held(`${name}.lab.example.com`)).toEqual([]);
  for (const host of [10, 12, 15, 17]) expect(await held(ptr(host), 'PTR')).toEqual([]);
  expect(await held(owner, 'TXT')).toEqual([]);
  expect(await held(ptr(18), 'PTR')).toEqual(['printer.example.com']);
  const { ours, kept } = await survey(await kindsOf(grown.installation));
  expect(ours).toEqual([]);
  expect(kept.map(({ name }) => name).sort()).toEqual(['bootstrap.lab.example.com', 'worker-0.lab.example.com']);
});

test('what is in the way of the records is refused before any is made', async () => {
  const { bench, held, update, stop } = await site();
  const state = await newState();
  const dns = (changes) => ({ vsphere: { dns: { server: '192.0.2.53', keyName: 'installer', ...changes } } });

  expect(await bench(state, dns({ zone: 'lab.example.com' })).preflight()).toContain(
    'vsphere.dns.zone is lab.example.com, but the zone for lab.example.com is example.com',
  );
  expect(await bench(state, { config: { baseDomain: 'example.org' } }).preflight()).toContain(
    'it has no zone for lab.example.org',
  );
  const elsewhere = {
    config: { networking: { machineNetwork: [{ cidr: '192.0.0.0/16' }] } },
    vsphere: { addresses: { range: '192.0.3.10-192.0.3.40' } },
  };
  expect(await bench(state, elsewhere).preflight()).toContain('no zone for PTR records in 3.0.192.in-addr.arpa');

  // Even with our address in it, a record that was there first is not ours.
  await update(
    'add master-1.lab.example.com 60 A 192.0.2.13',
    'add api.lab.example.com 60 CNAME elsewhere.example.org.',
    `add ${ptr(15)} 60 PTR printer.example.com.`,
  );
  const problems = await bench(state).preflight();
  expect(problems).toContain('api.lab.example.com exists, and it holds CNAME elsewhere.example.org');
  expect(problems).toContain('master-1.lab.example.com exists, and there is no TXT record');
  expect(problems).toContain(`${ptr(15)} exists, and it holds printer.example.com`);
  await update('delete api.lab.example.com', `delete ${ptr(15)}`);
  await expect(bench(state).create()).rejects.toThrow(/master-1.lab.example.com .* already exists/);
  expect(await held(owner, 'TXT')).toEqual([]);

  await update('delete master-1.lab.example.com', 'add *.lab.example.com 60 A 192.0.2.10');
  expect(await bench(state).preflight()).toContain('the wildcard record *.lab.example.com');
  await expect(bench(state).create()).rejects.toThrow('the wildcard record *.lab.example.com');

  await stop();
  expect(await bench(state).preflight()).toContain('refusal vsphere.dns.server: The DNS server 192.0.2.53 does not');
});

test('of two installs that race for a domain one goes on, and a wrong secret is named', async () => {
  const { bench, held, update } = await site();
  const [state, late] = [await newState(), await newState('lab-other')];
  const claims = ['installer.resource-owner:lab-abcde', 'installer.resource-owner:lab-other'];

  const wrong = bench(state, { dnsKeySecret: () => Buffer.from('wrong').toString('base64') });
  await expect(wrong.create()).rejects.toMatchObject({ next: expect.stringContaining('DNS_UPDATE_KEYSECRET') });

  // The loser has made its plan when the winner starts.
  const engine = engineWith('touch "$HERE/planned"; until [ -f "$HERE/go" ]; do sleep 0.05; done');
  const loser = bench(late);
  const terraform = await loser.installation.terraform();
  loser.installation.terraform = async () => ({ ...terraform, path: engine.path });
  const losing = loser.create().catch((error) => error);
  await eventually(() => engine.has('planned')).toBe(true);
  const winner = bench(state);
  await winner.create().finally(() => writeFileSync(engine.file('go'), ''));
  expect((await losing).message).toContain('Two installs have claimed lab.example.com at once');
  expect(await held(owner, 'TXT')).toEqual(claims);
  expect((await survey(await kindsOf(winner.installation))).kept).toEqual([]);

  await destroyEverything(loser.installation, async () => undefined);
  expect(await held(owner, 'TXT')).toEqual(claims.slice(0, 1));
  expect(await held('api.lab.example.com')).toEqual(['192.0.2.10']);

  // The winner need not wait for that.
  await update(`add ${owner} 60 TXT "${claims[1]}"`);
  await winner.create();
  expect(await held(owner, 'TXT')).toEqual(claims.slice(0, 1));

  await expect(destroyEverything(wrong.installation, async () => undefined)).rejects.toThrow('DNS_UPDATE_KEYSECRET');
  await destroyEverything(winner.installation, async () => undefined);
  expect(await held(owner, 'TXT')).toEqual([]);
});
