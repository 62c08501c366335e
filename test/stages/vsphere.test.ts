import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { parse as parseIni } from 'ini';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseInstallConfig } from '../../dist/src/config/install-config.js';
import { loginFrom, loginInConfig, loginInManifests } from '../../dist/stages/vsphere/access/login.js';
import { readFacts, refuseMachines, withoutMachines } from '../../dist/stages/vsphere/assets/read-facts.js';
import { likelyCauses } from '../../dist/stages/vsphere/gather/causes.js';
import { identityOf, ignitionFor } from '../../dist/stages/vsphere/guestinfo.js';
import { machinesOf } from '../../dist/stages/vsphere/machines.js';
import { pointerIn } from '../../dist/stages/vsphere/tasks/assets.js';
import { root } from '../support/install-dir.ts';

const config = parseInstallConfig(readFileSync(join(root, 'fixtures/vsphere/install-config.yaml')), 'config');
const filesOf = (objects) =>
  new Map(Object.entries(objects).map(([path, each]) => [path, Buffer.from(stringify(each))]));

describe('assets', () => {
  const manifestsWith = (providerConfig) =>
    filesOf({
      'manifests/cluster-infrastructure-02-config.yml': { status: { infrastructureName: 'lab-abcde' } },
      'manifests/cluster-dns-02-config.yml': { spec: { baseDomain: 'lab.example.com' } },
      'manifests/cloud-provider-config.yaml': { data: { config: providerConfig } },
    });
  const ini = (folder) =>
    `[VirtualCenter "vcenter.example.com"]\ndatacenters = "east"\n[Workspace]\nfolder = "${folder}"\n`;

  test('either form of the cloud provider config is read, and a folder that we would not use is refused', () => {
    const yaml = stringify({ global: { secretName: 'vsphere-creds' }, vcenter: { a: { datacenters: ['east'] } } });
    for (const text of [ini('/east/vm/lab-abcde'), yaml])
      expect(readFacts(manifestsWith(text), config)).toEqual({ infraId: 'lab-abcde', domain: 'lab.example.com' });
    expect(() => readFacts(manifestsWith(ini('/east/vm/shared')), config)).toThrow('names the folder /east/vm/shared');
  });

  test("openshift-install's Machines go, and the rest stays", () => {
    const names = (...all) => all.map((name) => `openshift/99_openshift-${name}.yaml`);
    const machines = names(
      'cluster-api_master-machines-0',
      'cluster-api_worker-machineset-12',
      'machine-api_master-control-plane-machine-set',
    );
    const others = names('cluster-api_master-user-data-secret', 'machineconfig_99-worker-ssh');
    const all = new Map([...machines, ...others].map((path) => [path, Buffer.alloc(0)]));
    expect([...withoutMachines(all).keys()]).toEqual(others);
    expect(() => refuseMachines(all)).toThrow(new RegExp(machines.join('[^]*')));
    expect(() => refuseMachines(withoutMachines(all))).not.toThrow();
  });

  test("a node's config with a proxy's password is refused without showing it", () => {
    const read = (httpsProxy) =>
      pointerIn(
        new Map([['master.ign', Buffer.from(JSON.stringify({ ignition: { proxy: { httpsProxy } } }))]]),
        'master.ign',
      );
    expect(read('http://proxy.example.com')).toContain('proxy.example.com');
    expect(() => read('http://me:hunter2@proxy.example.com')).toThrow(
      /^master\.ign holds a proxy's credentials(?!.*hunter2)/,
    );
  });
});

test("the password is the environment's, else the config's, else the manifests', and all are concealed", () => {
  const base64 = (text) => Buffer.from(text).toString('base64');
  const data = { 'vcenter.example.com.username': base64('cluster'), 'vcenter.example.com.password': base64('third') };
  const inManifests = loginInManifests(filesOf({ 'openshift/99_cloud-creds-secret.yaml': { data } }), config);
  const concealed = [];
  const login = (credentials, given, ...rest) =>
    loginFrom(
      { surroundings: { credentials }, conceal: (...secrets) => concealed.push(...secrets) },
      loginInConfig({ ...config, login: given }),
      ...rest,
    );
  const env = { VSPHERE_PASSWORD: 'first', VSPHERE_USER: 'other', VSPHERE_SERVER: 'other.example.com' };
  const server = 'vcenter.example.com';

  expect(login(env, { user: 'me', password: 'second' }, inManifests)).toEqual({
    server,
    user: 'me',
    password: 'first',
  });
  expect(concealed).toEqual(['first', 'second', 'third']);
  expect(login({}, { user: 'me', password: 'second' }, inManifests).password).toBe('second');
  expect(login({}, {}, inManifests)).toEqual({ server, user: 'cluster', password: 'third' });
  expect(() => login({}, { user: 'me' })).toThrow('The password for vCenter is not known');
  const alone = (VSPHERE_SERVER) =>
    loginFrom({ surroundings: { credentials: { ...env, VSPHERE_SERVER } }, conceal() {} });
  expect(alone('VC.example.com:8443').server).toBe('VC.example.com:8443');
  expect(() => alone('https://me:secret@vc.example.com/sdk')).toThrow(/^VSPHERE_SERVER is not a host\.$/);
});

test('the kernel arguments and the keyfile give a machine the same network', async () => {
  const networks = fc.record({
    address: fc.ipV4(),
    gateway: fc.ipV4(),
    prefix: fc.integer({ min: 8, max: 30 }),
    nameservers: fc.array(fc.ipV4(), { minLength: 1, maxLength: 3 }),
    nic: fc.constantFrom(undefined, 'ens192'),
  });
  const check = ({ address, gateway, prefix, nameservers, nic }) => {
    const host = { name: 'worker-1', address };
    const network = { domain: 'a.test', machineNetwork: `${address}/${prefix}`, gateway, nameservers, interface: nic };
    const [ip, ...servers] = identityOf(host, network)['guestinfo.afterburn.initrd.network-kargs'].split(' ');
    const mask = [24, 16, 8, 0].map((shift) => ((-1 << (32 - prefix)) >>> shift) & 255).join('.');
    expect(ip.split(':')).toEqual([`ip=${address}`, '', gateway, mask, 'worker-1.a.test', nic ?? '', 'none']);
    expect(servers).toEqual(nameservers.map((server) => `nameserver=${server}`));

    const [hostname, keyfile] = ignitionFor(host, network, 'data:,').storage.files.map(({ contents }) =>
      Buffer.from(contents.source.split(',')[1], 'base64').toString(),
    );
    expect(hostname).toBe('worker-1.a.test\n');
    expect(parseIni(keyfile).connection['interface-name']).toBe(nic);
    expect(parseIni(keyfile).ipv4.address1).toBe(`${address}/${prefix},${gateway}`);
    expect(keyfile).toContain(`\ndns=${nameservers.join(';')};\n`);
  };
  await fc.assert(fc.property(networks, check), { seed: 1, numRuns: 50 });
});

test('workers are spread evenly, and more of them move none', async () => {
  const zoneLists = fc.uniqueArray(fc.string({ minLength: 1 }), { minLength: 1, maxLength: 4 });
  const check = (zones, count, more) => {
    const placed = (replicas) =>
      machinesOf({ config: { ...config, compute: { zones, replicas } }, settings: {} })
        .filter(({ stack }) => stack === 'workers')
        .map(({ failureDomain }) => failureDomain);
    expect(placed(count + more).slice(0, count)).toEqual(placed(count));
    const counts = zones.map((zone) => placed(count).filter((each) => each === zone).length);
    expect(Math.max(...counts) - Math.min(...counts)).toBeLessThanOrEqual(1);
  };
  await fc.assert(fc.property(zoneLists, fc.nat(20), fc.nat(20), check), { seed: 1, numRuns: 50 });
});

describe('the likely cause', () => {
  const stageOf = { balancer: 'post-bootstrap', bootstrap: 'bootstrap', 'master-0': 'cluster' };
  const expected = Object.entries(stageOf).map(([label, stage], index) => ({
    ...{ label, stage, name: `lab-${label}` },
    address: `192.0.2.${index + 10}`,
  }));
  const running = expected.map(({ name }) => ({ name, powerState: 'poweredOn', addresses: [] }));
  const withMaster = (change) => ({ machines: [...running.slice(0, 2), { ...running[2], ...change }] });
  const up = (...labels) => ({ backends: labels.map((machine) => ({ service: 'api', machine, status: 'UP' })) });
  const wrongRecord = { recordProblems: [{ stage: 'network', problem: 'api-int has no A record' }] };

  test.each([
    [{ machines: running.slice(1) }, {}, 'lab-balancer does not exist', '--stage post-bootstrap'],
    [withMaster({ powerState: 'poweredOff' }), {}, 'lab-master-0 is not powered on', 'Power it on'],
    [withMaster({ addresses: ['192.0.2.99'] }), {}, 'reports 192.0.2.99, and should have 192.0.2.12', 'template'],
    [wrongRecord, {}, 'api-int has no A record', '--stage network'],
    [wrongRecord, { updatesDns: false }, 'api-int has no A record', 'your DNS server'],
    [{ backends: undefined, unreadable: ['backends: refused'] }, {}, 'cannot be read (backends: refused)', 'image'],
    [up(), {}, 'does not serve the API', '--ssh'],
    [up('bootstrap'), {}, 'has not come up on lab-master-0', '--ssh'],
    [up('master-0'), {}, 'The infrastructure is healthy', 'wait-for'],
    [{ backends: undefined }, { expected: expected.slice(1) }, 'cannot see your balancer', '22623'],
  ])('%j %j: %s', (found, changes, problem, next) => {
    const causes = likelyCauses({
      ...{ expected, updatesDns: true, waitingFor: 'the API', now: new Date() },
      stages: ['network', ...Object.values(stageOf)].map((name) => ({ name, status: 'applied' })),
      evidence: { machines: running, recordProblems: [], unreadable: [], ...up('master-0'), ...found },
      ...changes,
    });
    expect(causes).toEqual([{ problem: expect.stringContaining(problem), next: expect.stringContaining(next) }]);
  });
});
