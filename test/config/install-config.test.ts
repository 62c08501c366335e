import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import * as fc from 'fast-check';
import sshpk from 'sshpk';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse, parseDocument, stringify } from 'yaml';
import { parseInstallConfig } from '../../src/config/install-config.js';
import { readUserFile } from '../../src/config/read-file.js';
import { InstallerError } from '../../src/errors.js';

const fixture = 'fixtures/demo/install-config.yaml';
const demo = readFileSync(fixture, 'utf8');
const read = (text, options = {}) => parseInstallConfig(Buffer.from(text), 'ic.yaml', options);

/** The demo with values set at dotted paths. `undefined` removes one. */
function demoWith(changes) {
  const document = parseDocument(demo);
  for (const [path, value] of Object.entries(changes)) {
    if (value === undefined) document.deleteIn(path.split('.'));
    else document.setIn(path.split('.'), document.createNode(value));
  }
  return String(document);
}

function refusal(text) {
  try {
    read(text);
  } catch (error) {
    expect(error).toBeInstanceOf(InstallerError);
    expect(error).toMatchObject({ exitCode: 3, cause: undefined });
    return error.message;
  }
  throw new Error('The config was accepted');
}

const lineOf = (text, part) => text.split('\n').findIndex((line) => line.includes(part)) + 1;

function rsaKey(modulusLength) {
  const pem = generateKeyPairSync('rsa', { modulusLength }).publicKey.export({ type: 'spki', format: 'pem' });
  return sshpk.parseKey(pem, 'pem').toString('ssh').split(' ', 2).join(' ');
}

describe('a good file', () => {
  test("gets OpenShift's defaults", async () => {
    const pool = { replicas: 3, memoryGiB: 32, processors: 0.5, procType: 'Shared' };
    expect(parseInstallConfig(await readUserFile(fixture), fixture)).toEqual({
      platformName: 'powervs',
      name: 'demo',
      baseDomain: 'example.com',
      domain: 'demo.example.com',
      publish: 'External',
      machineNetwork: '192.168.18.0/24',
      sshKeys: [parse(demo).sshKey],
      mirrored: false,
      controlPlane: pool,
      compute: pool,
      platform: {
        zone: 'dal10',
        region: 'dal',
        vpcRegion: 'us-south',
        cosRegion: 'us-south',
        vpcZones: ['us-south-1', 'us-south-2', 'us-south-3'],
        resourceGroup: 'Default',
        userId: 'demo@example.com',
        vpcSubnets: [],
        serviceEndpoints: [],
      },
      document: parse(demo),
      warnings: [],
    });
  });

  test.each(
    Object.entries({
      CRLF: demo.replaceAll('\n', '\r\n'),
      CR: demo.replaceAll('\n', '\r'),
      'a byte order mark': `\ufeff${demo}`,
      'document markers': `---\n${demo}---\n`,
      comments: demo.replaceAll('\n', ' # note\n'),
      JSON: JSON.stringify(parse(demo), null, '\t'),
      'anchors and merge keys': demo
        .replace('controlPlane:', 'controlPlane: &pool')
        .replace(/- name: worker\n.*\n.*\n/, '- <<: *pool\n    name: worker\n'),
      'an unquoted pull secret': demo.replaceAll("'", ''),
      'quoted numbers': demo.replaceAll('replicas: 3', 'replicas: "3"'),
    }),
  )('reads the same with %s', (_form, text) => {
    expect(text).not.toBe(demo);
    expect(read(text)).toEqual(read(demo));
  });

  test('reads the same with keys in any case', async () => {
    await fc.assert(
      fc.property(fc.iterator(fc.boolean(), { minLength: Infinity }), (upper) => {
        const recased = (key) =>
          key.replace(/[a-z]/gi, (c) => (upper.next().value ? c.toUpperCase() : c.toLowerCase()));
        expect(read(demo.replace(/^[ -]*\w+:/gm, recased))).toEqual(read(demo));
      }),
      { seed: 1, numRuns: 30 },
    );
  });

  test('derives regions from the zone and reads what exists already', () => {
    const guid = '11111111-2222-3333-4444-555555555555';
    const serviceEndpoints = [{ name: 'IAM', url: 'https://private.iam.cloud.ibm.com' }];
    const powervs = {
      zone: 'mad02',
      powervsResourceGroup: 'g',
      vpcName: 'v',
      vpcSubnets: ['s'],
      tgName: 't',
      serviceInstanceGUID: guid,
      serviceEndpoints,
    };
    const config = read(demoWith({ 'platform.powervs': powervs, baseDomain: 'example.com.' }));
    expect(config.domain).toBe('demo.example.com');
    expect(config.document.baseDomain).toBe('example.com');
    expect(config.platform).toMatchObject({
      region: 'mad',
      vpcRegion: 'eu-es',
      cosRegion: 'eu-de',
      vpcName: 'v',
      vpcSubnets: ['s'],
      transitGateway: 't',
      workspaceGuid: guid,
      serviceEndpoints,
    });
  });

  test('sizes pools field by field, in a form that openshift-install decodes', () => {
    const config = read(
      demoWith({
        'platform.powervs.defaultMachinePlatform': { memoryGiB: 64, processors: 0.75 },
        'controlPlane.platform': { powervs: { processors: '1', procType: 'Dedicated', smtLevel: 8, sysType: 's1022' } },
        'compute.0.replicas': 0,
        fips: 'no',
      }),
    );
    expect(config.controlPlane).toEqual({
      replicas: 3,
      memoryGiB: 64,
      processors: 1,
      procType: 'Dedicated',
      sysType: 's1022',
    });
    expect(config.compute).toEqual({ replicas: 0, memoryGiB: 64, processors: 0.75, procType: 'Shared' });
    expect(config.document).toMatchObject({
      fips: false,
      platform: { powervs: { defaultMachinePlatform: { processors: '0.75' } } },
      controlPlane: { platform: { powervs: { processors: 1, smtLevel: '8' } } },
    });
  });

  test.each([
    [undefined, '192.168.0.0/24'],
    [{ machineCIDR: '10.1.2.0/24' }, '10.1.2.0/24'],
  ])('writes the machine network out for %j', (networking, cidr) => {
    expect(read(demoWith({ networking }))).toMatchObject({
      machineNetwork: cidr,
      document: { networking: { machineNetwork: [{ cidr }] } },
    });
  });

  test('passes on what does not concern the infrastructure', () => {
    const extra = {
      featureGates: ['A=true'],
      capabilities: { baselineCapabilitySet: 'None', additionalEnabledCapabilities: ['MachineAPI', 'Future'] },
      futureSetting: { a: null },
    };
    const config = read(demoWith(extra));
    expect(config.document).toMatchObject(extra);
    expect(config.warnings).toEqual([expect.stringMatching(/^ic.yaml:\d+: futureSetting: /)]);
  });

  test("warns of more nodes than the router's pools take", () => {
    expect(read(demoWith({ 'compute.0.replicas': 47 })).warnings).toEqual([]);
    expect(read(demoWith({ 'compute.0.replicas': 48 })).warnings).toEqual([
      expect.stringMatching(/compute\[0\].replicas: makes 51 nodes/),
    ]);
  });

  test('finds the first strong RSA key, the certificates, the proxy and mirrors', () => {
    const [weak, strong] = [rsaKey(1024), rsaKey(2048)];
    const proxy = { httpsProxy: 'http://u:p@proxy.example.com:3128', noProxy: '.example.com,10.0.0.0/8' };
    const certificates = rootCertificates.slice(0, 2).map((pem) => `${pem}\n`);
    const config = read(
      demoWith({
        sshKey: `${parse(demo).sshKey}\n${weak}\n\n${strong} my laptop\n`,
        additionalTrustBundle: certificates.join('# next\n'),
        imageDigestSources: [{ source: 'quay.io/a', mirrors: ['mirror.example.com/a'] }],
        proxy,
      }).replaceAll('\n', '\r\n'),
    );
    expect(config).toMatchObject({ rsaKey: strong, additionalTrustBundle: certificates, proxy, mirrored: true });
    expect(config.sshKeys).toHaveLength(3);
  });

  test("reads openshift-install's own copy only when told that it is one", () => {
    const copy = demoWith({
      pullSecret: '',
      'metadata.creationTimestamp': null,
      'platform.powervs.userID': '',
      'controlPlane.platform': { powervs: { processors: 0, smtLevel: '8' } },
      'compute.0.platform': {},
      'platform.powervs.newDefault': 15,
    });
    expect(read(copy, { fromAssets: true }).controlPlane).toEqual(read(demo).controlPlane);
    expect(refusal(copy)).toMatch(/processors: 0 is too few.*pullSecret: is missing/s);
  });
});

describe('a bad file', () => {
  const size = (powervs) => ({ 'controlPlane.platform': { powervs } });
  test.each([
    [{ 'platform.powervs.serviceInstanceID': 'x' }, /serviceInstanceID: .*"serviceInstanceGUID"/],
    [{ 'platform.powervs.vpcNmae': 'x' }, /vpcNmae: .*Did you mean "vpcName"/],
    [{ 'platform.powervs.colour': 'x' }, /colour: is not a known field. Remove it/],
    [{ capabilities: { BaselineCapabilitySet: 'None' } }, /capabilities: leaves out MachineAPI/],
    [{ pubish: 'Internal' }, /pubish: .*Did you mean "publish"/],
    [{ vpcName: 'x' }, /vpcName: .*Move it to platform.powervs.vpcName/],
    [{ PUBLISH: 'Internal' }, /is set twice/],
    [{ publish: 'internal' }, /Did you mean "Internal"/],
    [{ platform: { AWS: { a: 1 } } }, /platform.aws: .*not supported/],
    [{ 'platform.vSphere': { a: 1 } }, /platform.vsphere: is a second platform/],
    [{ platform: undefined }, /platform.powervs: is missing/],
    [{ 'platform.powervs.zone': 'dal1' }, /Did you mean "dal10"/],
    [{ 'platform.powervs.region': 'lon' }, /region: .*Use "dal" for dal10/],
    [{ 'platform.powervs.vpcSubnets': ['a'] }, /vpcSubnets: needs vpcName/],
    [{ 'platform.powervs.serviceEndpoints': [{ name: 'IAM', url: 'http://a' }] }, /url: is not a service URL/],
    [{ 'metadata.name': 'Demo' }, /metadata.name: "Demo" is not a DNS name/],
    [{ 'metadata.name': 7 }, /metadata.name: must be text/],
    [{ 'controlPlane.replicas': 0 }, /replicas: .*at least 1/],
    [{ 'compute.0.architecture': 'amd64' }, /compute\[0\].architecture: .*Use ppc64le/],
    [{ compute: { name: 'worker' } }, /compute: must be a list/],
    [size({ processors: 0.6 }), /steps of 0.25/],
    [size({ procType: 'Dedicated' }), /processors: 0.5 is too few for Dedicated/],
    [{ 'platform.powervs.defaultMachinePlatform': { sysType: 's922', memoryGiB: 1000 } }, /at most 942/],
    [{ 'networking.machineNetwork.0.cidr': '10.0.0.0/16' }, /needs a \/24/],
    [{ 'networking.machineNetwork.0.cidr': '10.0.0.5/24' }, /Use 10.0.0.0\/24/],
    [{ 'networking.machineNetwork.0.cidr': 'fd00::/64' }, /IPv6/],
    [{ 'networking.machineNetwork.0.cidr': '100.64.1.0/24' }, /OVN/],
    [{ 'networking.machineCIDR': '10.0.0.0/24' }, /disagrees with machineNetwork/],
    [{ 'networking.clusterNetwork': [{ cidr: '10.128.0.0/14', hostPrefix: 12 }] }, /hostPrefix: does not fit/],
    [{ proxy: { noProxy: '*' } }, /names no proxy/],
    [{ fips: true }, /sshKey: .*RSA or ECDSA/],
    [{ sshKey: parse(demo).sshKey.slice(0, 60) }, /not an OpenSSH public key/],
    [{ pullSecret: '{"auths":{}}' }, /at least one registry/],
    [{ additionalTrustBundle: '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----' }, /cannot be read/],
  ])('%j is one problem', (changes, expected) => {
    const message = refusal(demoWith(changes));
    expect(message).toMatch(expected);
    expect(message).toContain('has 1 problem:');
  });

  test('has all its problems reported at once, by line, those between fields included', () => {
    const text = `${demoWith({ 'platform.powervs.zone': 'mars01', 'platform.powervs.vpcName': 'office', 'networking.machineNetwork.0.cidr': '10.128.3.0/24', 'networking.networkType': 'Kuryr' })}publish: Internal\n`;
    expect(refusal(text).split('\n').slice(1)).toEqual([
      expect.stringContaining(`ic.yaml:${lineOf(text, 'mars01')}: platform.powervs.zone: `),
      expect.stringContaining(
        `ic.yaml:${lineOf(text, '10.128.3.0')}: networking.machineNetwork[0].cidr: 10.128.3.0/24 overlaps the default`,
      ),
      expect.stringContaining(`ic.yaml:${lineOf(text, 'Kuryr')}: networking.networkType: `),
      expect.stringContaining(
        `ic.yaml:${lineOf(text, 'Internal')}: publish: is already set on line ${lineOf(text, 'External')}`,
      ),
    ]);
  });

  test('points into an anchor for a merged value', () => {
    const text = `base: &base\n  Hyperthreading: Maybe\n${demo.replace('name: master', '<<: *base')}`;
    expect(refusal(text)).toContain('ic.yaml:2: controlPlane.hyperthreading: ');
  });

  test.each([
    demoWith({ pullSecret: '{"auths": MARKER' }),
    demoWith({ 'platform.powervs.APIKey': 'MARKER' }),
    demoWith({ proxy: { httpProxy: 'https://user:MARKER@proxy' } }),
    demoWith({ proxy: 'http://user:MARKER@proxy' }),
    demoWith({ sshKey: '-----BEGIN OPENSSH PRIVATE KEY-----\nMARKER\n-----END OPENSSH PRIVATE KEY-----' }),
    ...[
      "'MARKER",
      '*MARKER',
      '!MARKER x',
      '"\\MARKER"',
      '|MARKER',
      '@MARKER',
      '"a" MARKER',
      'MARKER: b',
      '{"a": "MARKER"',
    ].map((value) => demo.replace(/^pullSecret.*/m, `pullSecret: ${value}`)),
  ])('never has a secret repeated (%#)', (text) => {
    expect(refusal(text)).not.toContain('MARKER');
  });

  test('never crashes the reader, whatever a field holds', async () => {
    const paths = [
      'metadata',
      'platform.powervs',
      'platform.powervs.serviceEndpoints',
      'compute.0',
      'networking',
      'networking.serviceNetwork',
      'publish',
      'proxy',
      'sshKey',
      'pullSecret',
      'fips',
    ];
    const odd = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant({ toString: 1 }));
    await fc.assert(
      fc.property(fc.constantFrom(...paths), odd, (path, value) => {
        const changes = { ...size({ smtLevel: value }), [path]: value, apiVersion: 'v0' };
        expect(refusal(demoWith(changes))).toContain('apiVersion: ');
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  const layers = (next) =>
    `a0: &a0 {k: v}\n${Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} ${next(`*a${n}`)}\n`).join('')}`;
  test.each([
    ['an alias bomb', layers((alias) => `[${alias}, ${alias}, ${alias}]`), /aliases expand/],
    ['a merge bomb', layers((alias) => `{<<: [${alias}, ${alias}, ${alias}]}`), /aliases expand/],
    ['a wide bomb', `a: &a ${'x'.repeat(100_000)}\nb: [${'*a,'.repeat(90)}]`, /aliases expand/],
    ['too many networks', demoWith({ 'networking.serviceNetwork': Array(101).fill('10.0.0.0/24') }), /at most 100/],
    ['a cycle', `${demo}pki: &a [*a]`, /no finished anchor/],
    ['deep nesting', '['.repeat(20_000), /ic.yaml:1: /],
    ['two documents', `${demo}---\n${demo}`, /second YAML document/],
    ['a list', stringify([1]), /must be a section/],
    ['nothing', '', /apiVersion: is missing/],
    ['a no-break space', demo.replace('apiVersion: ', 'apiVersion:\u00a0'), /no-break space/],
    ['UTF-16', Buffer.from(`\ufeff${demo}`, 'utf16le'), /Save it as UTF-8/],
    ['over 1 MiB', `${demo}#${'x'.repeat(2 ** 20)}`, /1 MiB/],
  ])('%s is refused', (_name, text, expected) => {
    expect(refusal(text)).toMatch(expected);
  });

  test('is refused unread if it is huge', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'config-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const path = join(folder, 'install-config.yaml');
    expect(await readUserFile(path)).toBeUndefined();
    writeFileSync(path, '');
    truncateSync(path, 2 ** 32);
    await expect(readUserFile(path)).rejects.toThrow('1 MiB');
  });
});
