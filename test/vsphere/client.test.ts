import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { addVm } from '../../src/sandbox/vsphere/builders.js';
import { envelope, parseXml, text, typed } from '../../src/vsphere/api/xml.js';
import { ensureBootstrapSource } from '../../src/vsphere/bootstrap-source.js';
import { loginInMetadata } from '../../src/vsphere/metadata.js';
import { stageOfMachine } from '../../src/vsphere/names.js';
import { isPassingFault, providerEnvironment, withoutVsphereSettings } from '../../src/vsphere/provider.js';
import { loadTrust } from '../../src/vsphere/trust.js';
import { usualSite } from '../sandbox/site-fixture.ts';
import { newFolder, root } from '../support/install-dir.ts';
import { infraId, openBench, pace } from './bench.ts';

const failure = (promise) => promise.then(expect.unreachable, (error) => error);

test('any text stays text in XML, however much of it is escaped', async () => {
  const through = (value) =>
    text.parse(parseXml(envelope({ value: typed('xsd:string', { '#text': value }) })).Envelope.Body.value);
  const piece = fc.constantFrom(
    '<',
    '>',
    '&',
    '"',
    "'",
    '&amp;',
    '&#34;',
    '&nbsp;',
    ']]>',
    '<!--',
    ' ',
    '007',
    'é',
    '\n',
  );
  await fc.assert(
    fc.property(fc.string({ unit: piece }), (value) => through(value) === value),
    { seed: 1 },
  );
  expect(through('<&>'.repeat(50_000))).toHaveLength(150_000);
});

test('a vCenter may be known by its address and a port', async () => {
  const { connect } = await openBench({ vcenter: { ...usualSite.vcenter, host: '192.0.2.250', port: 8443 } });
  await expect(connect({ server: '192.0.2.250:8443' }).login()).resolves.toContain('installer');
});

test('certificates are checked against the system and caFile, unless that is turned off', async () => {
  const { connect, caFile, ca } = await openBench();
  const empty = mkdtempSync(join(tmpdir(), 'trust-'));
  const login = async (given) => connect({ trust: await loadTrust({ authorities: [], ...given }) }).login();

  expect(await failure(login({}))).toMatchObject({ exitCode: 3, next: expect.stringContaining('vsphere.caFile') });
  await login({ caFile });
  await login({ insecure: true });
  writeFileSync(join(empty, 'bad.pem'), 'no certificate');
  await expect(login({ caFile: join(empty, 'bad.pem') })).rejects.toThrow(/caFile: .*no certificate in PEM form/);
  await expect(login({ caFile: join(empty, 'absent') })).rejects.toThrow(/caFile: .*absent does not exist/);
  writeFileSync(join(empty, 'notepad.pem'), `\ufeff${ca}`);
  expect((await loadTrust({ authorities: [], caFile: join(empty, 'notepad.pem') })).authorities[0]).toBe(ca);
  expect(await failure(connect({ server: 'vcentre.example.com' }).login())).toMatchObject({
    exitCode: 4,
    next: expect.stringContaining('reach vcentre.example.com'),
  });

  const users = {
    VSPHERE_ALLOW_UNVERIFIED_SSL: 'true',
    VSPHERE_CLIENT_DEBUG: 'true',
    GOVMOMI_HOME: '/x',
    PATH: '/bin',
  };
  expect(withoutVsphereSettings(users)).toEqual({ PATH: '/bin' });
  const trust = await loadTrust({ caFile, authorities: [] });
  const env = await providerEnvironment({ server: 's', user: 'u', password: 'p', trust }, empty);
  expect(env.VSPHERE_ALLOW_UNVERIFIED_SSL).toBe('false');
  expect(readFileSync(env.SSL_CERT_FILE, 'utf8')).toContain(ca);
});

test("the system's authorities are those of SSL_CERT_FILE and SSL_CERT_DIR, and it may have none", async () => {
  const { connect, caFile } = await openBench();
  // Node reads the system's store once in a process.
  const print = `import { loadTrust } from './dist/src/vsphere/trust.js';
    console.log(JSON.stringify(await loadTrust({ authorities: [] })));`;
  const SSL_CERT_DIR = newFolder();
  async function trustWith(SSL_CERT_FILE) {
    const { stdout, stderr } = await execa(process.execPath, ['-e', print], {
      cwd: root,
      env: { SSL_CERT_FILE, SSL_CERT_DIR },
    });
    expect(stderr).toBe('');
    return JSON.parse(stdout);
  }

  expect(await trustWith(join(SSL_CERT_DIR, 'none'))).toEqual({ insecure: false, authorities: [] });
  await expect(connect({ trust: await trustWith(caFile) }).login()).resolves.toContain('installer');
});

test('a wrong password is tried once and never shown; an expired session and an outage are overcome', async () => {
  const { connect, vcenter, faults, calls } = await openBench();
  const wrong = connect({ password: 'not-this-one' });
  const errors = [
    await failure(wrong.login()),
    await failure(wrong.inventory.places()),
    await failure(wrong.tags.categories()),
  ];
  for (const error of errors)
    expect(error).toMatchObject({ exitCode: 3, message: expect.stringMatching(/refused the login/) });
  expect(JSON.stringify(errors.map(({ message, next }) => [message, next]))).not.toContain('not-this-one');
  expect(calls().filter((path) => /Login|session/.test(path))).toHaveLength(2);

  const places = await vcenter.inventory.places();
  await vcenter.tags.categories();
  calls();
  faults({
    requests: [
      { path: 'RetrievePropertiesEx', status: 401, times: 1 },
      { path: 'DestroyView', reset: true, times: 1 },
      { path: 'CreateContainerView', status: 503, times: 1 },
      { path: 'tagging/category', status: 401, times: 1 },
    ],
  });
  expect(await vcenter.inventory.places()).toEqual(places);
  expect(await vcenter.tags.categories()).toEqual([]);
  expect(calls().filter((path) => /Login|session/.test(path))).toHaveLength(2);

  faults({ requests: [{ path: 'FindChild', status: 503 }] });
  await expect(vcenter.inventory.child(places[0], 'vm')).rejects.toThrow(
    'vcenter.example.test: FindChild failed: status 503',
  );
});

test('an interrupted run still logs out', async () => {
  const { connect, calls } = await openBench();
  const stop = new AbortController();
  const vcenter = connect({ signal: stop.signal });
  await Promise.all([vcenter.login(), vcenter.tags.categories()]);
  stop.abort();
  calls();
  await vcenter.close();
  expect(calls().sort()).toEqual(['/rest/com/vmware/cis/session', '/sdk/Logout']);
});

test('the bootstrap source is made once despite lost replies, and replaced when its config changes', async () => {
  const { vcenter, tables, idAt, network, faults, contents, own, calls } = await openBench();
  const { folder, pool } = network();
  const name = `${infraId}-bootstrap-source`;
  const tagIds = [tables.tags.find({ name: `installer.resource-owner:${infraId}` }).id];
  const place = { infraId, templateId: idAt('/DC/vm/rhcos'), folderId: folder.id, poolId: pool.id, tagIds };
  const ensure = (data) =>
    ensureBootstrapSource(
      vcenter,
      { ...place, datastoreId: idAt('/DC/datastore/Store'), extraConfig: { 'guestinfo.ignition.config.data': data } },
      pace,
    );
  const lost = (path) => ({ path, reset: true, perform: true, times: 1 });

  faults({ requests: [lost('CloneVM_Task'), lost('ReconfigVM_Task'), lost('attach$')] });
  const uuid = await ensure('first');
  expect(tables.vms.where({ name })).toMatchObject([
    { uuid, powerState: 'poweredOff', extraConfig: { 'guestinfo.ignition.config.data': 'first' } },
  ]);
  expect(contents().find((item) => item.name === name).tags).toEqual([`installer.resource-owner:${infraId}`]);
  calls();
  expect(await ensure('first')).toBe(uuid);
  expect(calls().filter((path) => path.endsWith('_Task'))).toEqual([]);

  faults({ requests: [lost('Destroy_Task')] });
  expect(await ensure('second')).not.toBe(uuid);
  expect(tables.vms.where({ name })).toMatchObject([{ extraConfig: { 'guestinfo.ignition.config.data': 'second' } }]);

  tables.vms.delete(tables.vms.find({ name }).id);
  const theirs = own(addVm(tables, { name, parentId: folder.id }), 'bootstrap', 'other-abcde');
  await expect(ensure('second')).rejects.toThrow('is tagged installer.resource-owner:other-abcde');
  expect(tables.vms.get(theirs.id)).toEqual(theirs);
});

test("only a machine's whole name gives it a stage", () => {
  const stages = ['balancer', 'bootstrap', 'bootstrap-source', 'master-0', 'worker-119'].map((role) =>
    stageOfMachine(infraId, `${infraId}-${role}`),
  );
  expect(stages).toEqual(['post-bootstrap', 'bootstrap', 'bootstrap', 'cluster', 'cluster']);
  const alike = [`x${infraId}-master-0`, `${infraId}-master-0-copy`, `${infraId}-master-00`, `${infraId}2-balancer`];
  expect(alike.filter((name) => stageOfMachine(infraId, name))).toEqual([]);
});

test('metadata.json names the vCenter in either of its forms', () => {
  const read = (vsphere) =>
    loginInMetadata(Buffer.from(JSON.stringify({ infraID: infraId, vsphere })), 'metadata.json');
  const login = { vCenter: 'vc', username: 'u', password: 'p' };
  expect([read(login), read({ VCenters: [login] })]).toEqual(Array(2).fill({ server: 'vc', user: 'u', password: 'p' }));
  expect(read(undefined)).toBeUndefined();
  expect(() => loginInMetadata(Buffer.from('{"password": "secret'), 'metadata.json')).toThrow(
    /^metadata.json is not JSON/,
  );
});

test.each([
  [
    true,
    'error cloning virtual machine: Post "https://vc/sdk": read tcp 10.0.0.2:1->10.0.0.1:443: connection reset by peer',
  ],
  [true, 'POST "/sdk": 503 Service Unavailable'],
  [true, 'ServerFaultCode: The session is not authenticated.'],
  [true, "error cloning virtual machine: The name 'demo-x7k2p-master-0' already exists."],
  [true, 'error reconfiguring virtual machine: Another task is already in progress.'],
  [false, 'ServerFaultCode: Cannot complete login due to an incorrect user name or password.'],
  [false, 'ServerFaultCode: Permission to perform this operation was denied.'],
  [false, 'Post "https://vc/sdk": tls: failed to verify certificate: x509: certificate signed by unknown authority'],
  [false, "error cloning virtual machine: Insufficient disk space on datastore 'Store'."],
])('passing is %s for: %s', (passing, cause) => expect(isPassingFault(cause)).toBe(passing));
