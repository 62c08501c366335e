import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { amend, secretsIn, storedCopy } from '../../src/config/vsphere/changes.js';
import { withLogin } from '../../src/config/vsphere/document.js';
import { configData, configText, configWith, domain, flat, password, readConfig, refusalOf } from './vsphere-files.ts';

const size = (vsphere) => ({ 'compute.0.platform': { vsphere } });

describe('a good file', () => {
  test("gets OpenShift's defaults", () => {
    const pool = { cpus: 4, coresPerSocket: 4, memoryMB: 16384, diskSizeGB: 120, zones: ['a', 'b'] };
    const config = configWith({ networking: undefined, compute: undefined });
    expect(config).toMatchObject({
      platformName: 'vsphere',
      domain: 'lab.example.org',
      machineNetwork: '10.0.0.0/16',
      controlPlane: { replicas: 3, ...pool },
      compute: { replicas: 3, ...pool },
      login: { user: 'ops@vsphere.local', password },
      document: { controlPlane: { architecture: 'amd64' }, networking: { machineNetwork: [{ cidr: '10.0.0.0/16' }] } },
      warnings: [],
    });
    expect(config.platform.vcenter).toEqual({ server: 'vc.example.org', port: 443 });
    expect(config.platform.failureDomains[1]).toEqual({
      name: 'b',
      region: 'west',
      zone: 'b',
      datacenter: 'west',
      computeCluster: '/west/host/b',
      datastore: '/west/datastore/fast',
      network: 'VM Network',
      tagIds: [],
    });
    expect(JSON.stringify(config.platform)).not.toContain('MARKER');
  });

  test.each([
    [{}, {}],
    [{ cluster: 'one' }, { computeCluster: '/east/host/one' }],
    [
      { cluster: 'one', network: 'lan', folder: 'team/', resourcePool: '/east/host/one//Resources' },
      { computeCluster: '/east/host/one', network: 'lan', folder: '/east/vm/team' },
    ],
    [
      { resourcePool: '/east/host/one/Resources/ours' },
      { computeCluster: '/east/host/one', resourcePool: '/east/host/one/Resources/ours' },
    ],
    [{ datacenter: '/sites/east' }, { datacenter: 'sites/east', datastore: '/sites/east/datastore/fast' }],
  ])('in the flat form, with %j, is one failure domain', (more, expected) => {
    expect(configWith({ '~': { ...flat, ...more } }).platform.failureDomains).toEqual([
      {
        name: 'generated-failure-domain',
        region: 'generated-region',
        zone: 'generated-zone',
        datacenter: 'east',
        datastore: '/east/datastore/fast',
        tagIds: [],
        ...expected,
      },
    ]);
  });

  test('lets failure domains fall back on the flat vCenter and datacenter', () => {
    const zonal = { ...domain('a', 'east', { datacenter: '', computeCluster: 'a' }), server: '' };
    const { platform } = configWith({ '~': { ...flat, cluster: 'a', failureDomains: [zonal] } });
    expect(platform.failureDomains).toEqual([configWith().platform.failureDomains[0]]);
  });

  test('takes sizes field by field from the pool, then from defaultMachinePlatform', () => {
    const { controlPlane, compute } = configWith({
      '~.defaultMachinePlatform': { cpus: 8, memoryMB: '32768', zones: ['b'] },
      ...size({ cpus: 6, coresPerSocket: 2, memoryMB: 0, osDisk: { diskSizeGB: 200 }, zones: ['a'] }),
    });
    expect(controlPlane).toMatchObject({ cpus: 8, coresPerSocket: 4, memoryMB: 32768, diskSizeGB: 120, zones: ['b'] });
    expect(compute).toMatchObject({ cpus: 6, coresPerSocket: 2, memoryMB: 32768, diskSizeGB: 200, zones: ['a'] });
  });

  test('means the same with its keys in any case', async () => {
    const recased = (value, upper) => {
      if (Array.isArray(value)) return value.map((item) => recased(item, upper));
      if (typeof value !== 'object') return value;
      const spell = (key) => [...key].map((c, n) => (upper[n % 7] ? c.toUpperCase() : c.toLowerCase())).join('');
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [spell(key), recased(item, upper)]));
    };
    await fc.assert(
      fc.property(fc.array(fc.boolean(), { minLength: 7, maxLength: 7 }), (upper) => {
        expect(readConfig(JSON.stringify(recased(configData(), upper)))).toEqual(configWith());
      }),
      { seed: 1, numRuns: 15 },
    );
  });

  test.each([{}, { cluster: 'one' }])("reads openshift-install's redacted copy of the flat form with %j", (more) => {
    const computeCluster = more.cluster ? '/east/host/one' : '';
    const resourcePool = computeCluster && `${computeCluster}//Resources`;
    const topology = { computeCluster, resourcePool, networks: [''] };
    const names = { name: 'generated-failure-domain', region: 'generated-region', zone: 'generated-zone' };
    const copy = configText({
      pullSecret: '',
      '~': { ...flat, ...more, username: '', password: '', apiVIPs: [], newDefault: true },
      '~.vcenters': [{ server: flat.vCenter, user: '', password: '', datacenters: ['east'] }],
      '~.failureDomains': [{ ...domain('a', 'east', topology), ...names }],
      ...size({ cpus: 0, coresPerSocket: 0, memoryMB: 0, osDisk: { diskSizeGB: 0 }, dataDisks: null }),
    });
    const { platform, compute } = configWith({ '~': { ...flat, ...more } });
    expect(readConfig(copy, { fromAssets: true })).toMatchObject({ platform, compute, login: {} });
    expect(readConfig(storedCopy(Buffer.from(copy)), { fromAssets: true }).platform).toEqual(platform);
  });
});

describe('a bad file', () => {
  const topology = '~.failureDomains.0.topology';
  test.each([
    [{ '~.apiVips': ['198.51.100.5'] }, /apiVIPs: .*bypass/],
    [{ '~.ingressVIP': '198.51.100.5' }, /ingressVIP: .*bypass/],
    [{ '~.hosts': [{ role: 'bootstrap' }] }, /hosts: .*vsphere.addresses/],
    [{ '~.clusterOSImage': 'https://a/b.ova' }, /clusterOSImage: .*template/],
    [{ '~.loadBalancer': { type: 'OpenShiftManagedDefault' } }, /Use UserManaged/],
    [{ '~.diskType': 'Thin' }, /Did you mean "thin"/],
    [{ '~.vcenters.1': { server: 'b', datacenters: ['c'] } }, /vcenters\[1\]: is a second vCenter/],
    [{ '~.vcenters': undefined }, /vcenters: is missing/],
    [{ '~.vcenters.0.server': 'https://vc.example.org' }, /server: .*no scheme/],
    [{ '~.vcenters.0.user': undefined }, /user: is missing/],
    [{ '~.vcenters.0.port': 70000 }, /port: is not a port/],
    [{ '~.vcenters.0.password': 1234 }, /password: must be text/],
    [{ '~.vcenters.0.password:MARKER': null }, /password:\.\.\.: is not a known field/],
    [{ '~.vcenters.0.datacenters': ['east'] }, /\[1\].topology.datacenter: "west" is not in vcenters/],
    [{ '~.password': 'MARKER 2' }, /password: disagrees with vcenters\[0\].password/],
    [{ '~.folder': '/east/vm/team' }, /folder: disagrees with failureDomains/],
    [{ '~.failureDomains': undefined }, /failureDomains: is missing/],
    [{ '~.failureDomains.1.server': 'other' }, /\[1\].server: .*Use vc.example.org/],
    [{ '~.failureDomains.1.name': 'a' }, /name: "a" is used twice/],
    [{ '~.failureDomains.1.region': 'east', '~.failureDomains.1.zone': 'a' }, /zone: "a" is used twice/],
    [{ [`${topology}.networks`]: ['a', 'b'] }, /networks\[1\]: is a second network/],
    [{ [`${topology}.networks`]: [] }, /networks: is missing/],
    [{ [`${topology}.computeCluster`]: undefined }, /computeCluster: is missing/],
    [{ [`${topology}.datastore`]: '/west/datastore/fast' }, /starts with \/east\/datastore\//],
    [{ [`${topology}.folder`]: '../../west/vm/x' }, /folder: is not in the datacenter/],
    [{ [`${topology}.folder`]: 'a\nb' }, /folder: has a line break/],
    [{ [`${topology}.resourcePool`]: '/east/host/ab/Resources/p' }, /starts with \/east\/host\/a\/Resources/],
    [{ [`${topology}.hostGroup`]: 'rack' }, /hostGroup: is not supported/],
    [{ [`${topology}.tagIDs`]: ['team'] }, /not the ID of a tag/],
    [{ '~': { ...flat, network: 'lan' } }, /vsphere.cluster: is missing/],
    [{ '~': { ...flat, defaultDatastore: '' } }, /vsphere.defaultDatastore: is missing/],
    [{ platform: { vshpere: flat } }, /Did you mean "vsphere"/],
    [size({ cpus: 6 }), /cpus: 6 is not a multiple of coresPerSocket, which is 4/],
    [size({ memoryMB: 16 }), /memoryMB: is 16/],
    [size({ zones: ['c'] }), /zones: "c" is not a failure domain/],
    [size({ dataDisks: [{ name: 'etcd' }] }), /dataDisks: is not supported/],
    [{ '~.defaultMachinePlatform': { cpus: 2 } }, /defaultMachinePlatform.cpus: 2 is not a multiple/],
    [{ 'compute.0.replicas': 121 }, /replicas: .*at most 120/],
    [{ 'compute.0.architecture': 'ppc64le' }, /Use amd64/],
    [{ 'metadata.name': 'a.b' }, /has a dot/],
    [{ 'metadata.name': 'a'.repeat(42) }, /bootstrap\.a+\.example.org 64 characters/],
    [{ 'metadata.name': 'a'.repeat(41), 'compute.0.replicas': 101 }, /worker-100\.a+\.example.org 64 characters/],
    [{ publish: 'Internal' }, /publish: .*Use External/],
    [{ credentialsMode: 'Manual' }, /credentialsMode: is not supported on vSphere/],
    [{ 'networking.machineNetwork.1': { cidr: 'fd00::/64' } }, /IPv6/],
    [{ 'networking.machineNetwork.1': { cidr: '192.0.2.0/24' } }, /second machine network/],
  ])('%j is one problem', (changes, expected) => {
    const message = refusalOf(() => configWith(changes));
    expect(message).toMatch(expected);
    expect(message).toContain('has 1 problem:');
  });

  test('never crashes the reader, and no problem hides another', async () => {
    const paths = [
      '~',
      '~.vcenters',
      '~.vcenters.0',
      '~.failureDomains',
      '~.failureDomains.0',
      topology,
      `${topology}.networks`,
      `${topology}.datacenter`,
      `${topology}.resourcePool`,
      '~.datacenter',
      '~.defaultMachinePlatform',
      'compute.0',
      'metadata.name',
    ];
    await fc.assert(
      fc.property(fc.constantFrom(...paths), fc.jsonValue({ maxDepth: 2 }), (path, value) => {
        expect(refusalOf(() => configWith({ [path]: value, apiVersion: 'v0' }))).toContain('apiVersion: ');
      }),
      { seed: 1, numRuns: 100 },
    );
  });
});

describe('the stored copy', () => {
  const stored = (text) => readConfig(storedCopy(Buffer.from(text)), { fromAssets: true });

  test.each([
    configText(),
    configText({ '~': flat }),
    configText({ '~.password': password }),
    `# ${password}\nx-secret: &secret ${password}\n${configText().replace(password, '*secret').replace('password', 'PASSWORD')}`,
  ])('has no password, and with one is the file again (%#)', (text) => {
    const current = readConfig(text);
    expect(secretsIn(current)).toEqual([password]);
    expect(String(storedCopy(Buffer.from(text)))).not.toContain('MARKER');
    expect(amend(stored(text), current).document).toEqual(current.document);
    expect(readConfig(JSON.stringify(withLogin(stored(text), current.login).document)).login).toEqual(current.login);
  });

  test('takes another login and more workers, and nothing else', () => {
    const fixed = stored(configText());
    const grown = configWith({ 'compute.0.replicas': 5, '~.vcenters.0.user': 'new', '~.vcenters.0.password': 'pw' });
    expect(amend(fixed, grown)).toEqual(grown);
    const other = configWith({ 'compute.0.replicas': 1, '~.diskType': 'thin', '~.vcenters.0.port': 8443 });
    expect(amend(fixed, other)).toEqual(configWith());
  });
});
