import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseSettings } from '../../src/config/settings.js';
import { configWith, edited, readConfig, refusalOf } from './vsphere-files.ts';

const host = (n) => `198.51.100.${n}`;
const range = (first, last) => `${host(first)}-${host(last)}`;
const base = {
  vsphere: {
    template: 'rhcos',
    gateway: host(1),
    nameservers: [host(53)],
    addresses: { range: range(10, 16) },
    dns: { server: host(53), keyName: 'installer' },
  },
};
const lists = {
  balancer: host(9),
  bootstrap: host(10),
  controlPlane: [11, 12, 13].map(host),
  workers: [14, 15].map(host),
};
const phpipam = { url: 'https://ipam.example.org/ipam/', app: 'installer', subnetId: '7' };

const lab = configWith();
const read = (text, config = lab) => parseSettings(Buffer.from(text), 'installer.yaml', { stages: [], config });
const settingsWith = (changes = {}, config = lab) => read(edited(base, 'vsphere', changes), config);

test('fills in the defaults, and checks certificates', () => {
  expect(settingsWith().vsphere).toEqual({
    template: 'rhcos',
    gateway: host(1),
    nameservers: [host(53)],
    addresses: { range: { first: host(10), last: host(16) } },
    dns: { server: { host: host(53), port: 53 }, keyName: 'installer', keyAlgorithm: 'hmac-sha256' },
    balancer: {},
    insecure: false,
  });
});

test.each([
  [{ '~.addresses': { static: lists } }, { addresses: { static: lists } }],
  [{ '~.addresses': { phpipam } }, { addresses: { phpipam: { url: 'https://ipam.example.org/ipam', subnetId: 7 } } }],
  [
    { '~.addresses.range': range(10, 15), '~.balancer': { external: '192.0.2.5' } },
    { balancer: { external: '192.0.2.5' } },
  ],
  [{ '~.balancer': { image: 'mirror:5000/library/haproxy:3.0' } }, { balancer: { image: expect.any(String) } }],
  [{ '~.dns': 'external' }, { dns: 'external' }],
  [
    {
      '~.dns': {
        Server: 'NS.example.org:5353',
        keyname: 'ddns_key.',
        zone: 'Lab.Example.org.',
        reverseZone: '51.198.in-addr.arpa.',
      },
    },
    {
      dns: {
        server: { host: 'ns.example.org', port: 5353 },
        keyName: 'ddns_key',
        zone: 'lab.example.org',
        reverseZone: '51.198.in-addr.arpa',
      },
    },
  ],
])('reads %j', (changes, expected) => {
  expect(settingsWith(changes).vsphere).toMatchObject(expected);
});

test("keeps a tag's case, and characters that only IBM Cloud refuses", () => {
  expect(settingsWith({ tags: ['Team/Zürich', 'team/zürich'] }).tags).toEqual(['Team/Zürich']);
});

test('needs no template where every failure domain has one', () => {
  const [first, second] = [0, 1].map((n) => ({ [`~.failureDomains.${n}.topology.template`]: 'fcos' }));
  expect(
    settingsWith({ '~.template': undefined }, configWith({ ...first, ...second })).vsphere.template,
  ).toBeUndefined();
  expect(() => settingsWith({ '~.template': undefined }, configWith(first))).toThrow('template: is missing');
});

test.each([
  [{ '~.gateway': '192.0.2.1' }, /:3: vsphere.gateway: 192.0.2.1 is not a host address in 198.51.100.0\/24/],
  [{ '~.gateway': `${host(1)}/24` }, /no prefix length/],
  [{ '~.gateway': '198.51.100.010' }, /not an IPv4 address/],
  [{ '~.nameservers': [] }, /nameservers: is empty/],
  [{ '~.nameservers': ['127.0.0.53'] }, /no address that another machine can reach/],
  [{ '~.addresses': undefined }, /addresses: is missing/],
  [{ '~.addresses.static': lists }, /has static and range/],
  [{ '~.addresses.range': `${host(10)}-40` }, /is not a range/],
  [{ '~.addresses.range': range(16, 10) }, /ends before it starts/],
  [{ '~.addresses.range': range(10, 15) }, /holds 6, and 7 addresses are needed/],
  [{ '~.addresses.range': range(50, 60) }, /100.53 is already the address of vsphere.nameservers\[0\]/],
  [{ '~.addresses.range': range(240, 255) }, /100.255 is not a host address/],
  [{ '~.balancer': { external: host(12) } }, /already the address of vsphere.balancer.external/],
  [{ '~.addresses': { static: { ...lists, bootstrap: host(1) } } }, /bootstrap: .*of vsphere.gateway/],
  [{ '~.addresses': { static: { ...lists, bootstrap: host(0) } } }, /100.0 is not a host address/],
  [{ '~.addresses': { static: { ...lists, bootstrap: host(15) } } }, /workers\[1\]: .*static.bootstrap/],
  [{ '~.addresses': { static: { ...lists, workers: null } } }, /workers: lists 0, .* Add 2/],
  [{ '~.addresses': { static: { ...lists, balancer: null } } }, /balancer: is missing/],
  [{ '~.addresses': { static: lists }, '~.balancer': { external: host(5) } }, /static.balancer: is not used/],
  [{ '~.addresses': { phpipam: { ...phpipam, url: 'https://me:MARKER@ipam' } } }, /url: is not an https URL/],
  [{ '~.addresses': { phpipam: { ...phpipam, url: 'http://ipam' } } }, /url: is not an https URL/],
  [{ '~.addresses': { phpipam: { ...phpipam, url: 'https://ipam/api/' } } }, /url: ends in \/api/],
  [{ '~.addresses': { phpipam: { ...phpipam, token: 'MARKER' } } }, /PHPIPAM_TOKEN/],
  [{ '~.dns': undefined }, /dns: is missing.*external/],
  [{ '~.dns': 'externl' }, /dns: is neither a section nor "external"/],
  [{ '~.dns.server': `${host(53)}:0` }, /is not a server/],
  [{ '~.dns.keySecret': 'MARKER' }, /DNS_UPDATE_KEYSECRET/],
  [{ '~.dns.keyName': 'MARKER==' }, /is not a key's name/],
  [{ '~.dns.keyAlgorithm': 'hmac-sha384' }, /keyAlgorithm: .*not supported/],
  [{ '~.dns.zone': 'ample.org' }, /does not hold lab.example.org/],
  [{ '~.dns.reverseZone': '2.0.192.in-addr.arpa' }, /does not hold 10.100.51.198.in-addr.arpa/],
  [{ '~.keyAlgorithm': 'hmac-md5' }, /Move it to vsphere.dns.keyAlgorithm/],
  [{ '~.balancer': { image: 'haproxy' } }, /full name of an image/],
  [{ '~.balancer': { image: 'quay.io/a/b', external: host(5) } }, /image: is not used/],
  [{ apiAllowedCidrs: ['10.0.0.0/8'], '~.balancer': { external: host(5) } }, /apiAllowedCidrs: would have no effect/],
  [{ '~.interface': 'ens192:none' }, /is not an interface/],
  [{ '~.caFile': 'ca.pem', '~.insecure': true }, /insecure: turns off/],
  [{ '~.password': 'MARKER' }, /VSPHERE_PASSWORD/],
  [{ image: 'shared' }, /image: is for Power VS/],
  [{ tags: ['Installer.stage:iam'] }, /reserved/],
])('%j is one problem', (changes, expected) => {
  const message = refusalOf(() => settingsWith(changes));
  expect(message).toMatch(expected);
  expect(message).toContain('has 1 problem:');
});

test('takes a range exactly if it is free, inside the network and long enough', async () => {
  const end = fc.integer({ min: 0, max: 255 });
  await fc.assert(
    fc.property(end, end, (first, last) => {
      const fits = first > 1 && last < 255 && last - first >= 6 && (first > 53 || last < 53);
      const reading = expect(() => settingsWith({ '~.addresses.range': range(first, last) }));
      (fits ? reading.not : reading).toThrow();
    }),
    { seed: 1, numRuns: 80 },
  );
});

test('with no section, shows one that works', () => {
  const example = refusalOf(() => read('')).replace(/^.*\n/, '');
  const config = configWith({ 'networking.machineNetwork.0.cidr': '192.0.2.0/24' });
  expect(read(example, config).vsphere).toMatchObject({ gateway: '192.0.2.1' });
});

test('is refused beside a config for Power VS', () => {
  const demo = readConfig(readFileSync('fixtures/demo/install-config.yaml'));
  expect(refusalOf(() => settingsWith({}, demo))).toContain(':1: vsphere: is set, but');
});
