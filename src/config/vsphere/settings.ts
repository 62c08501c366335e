import { addressOf, isWithin, reverseName } from '../../addresses.js';
import { ExitCode, InstallerError } from '../../errors.js';
import { present } from '../fields.js';
import type { Path, Problems } from '../problems.js';
import type { Settings } from '../types.js';
import { checkAddresses, machineSpans } from './addresses.js';
import { dnsName, endsOf, type GivenSettings, hostAndPort } from './settings-schema.js';
import type { AddressSource, PhpIpamSettings, StaticAddresses, VsphereConfig, VsphereSettings } from './types.js';

const at = (...path: Path): Path => ['vsphere', ...path];

function checkZones(given: GivenSettings, config: VsphereConfig | undefined, problems: Problems): void {
  if (typeof given.dns !== 'object') return;
  const { zone, reverseZone } = given.dns;
  if (zone && config && !isWithin(config.domain, dnsName(zone))) {
    problems.add(
      at('dns', 'zone'),
      `does not hold ${config.domain}. Name the zone that does, such as ${config.baseDomain}`,
    );
  }
  if (!reverseZone) return;
  const fix = 'Name the zone that does, or remove the setting';
  const outside = machineSpans(given)
    .flatMap(({ first, last }) => [first, last].map(addressOf).map(reverseName))
    .find((name) => !isWithin(name, dnsName(reverseZone)));
  if (outside || !isWithin(dnsName(reverseZone), 'in-addr.arpa')) {
    problems.add(at('dns', 'reverseZone'), `does not hold ${outside ?? 'PTR records of IPv4 addresses'}. ${fix}`);
  }
}

function checkTemplate({ template }: GivenSettings, config: VsphereConfig, problems: Problems): void {
  if (template || problems.touches(at('template'))) return;
  if (config.platform.failureDomains.every((domain) => domain.template)) return;
  problems.add(
    at('template'),
    'is missing. Name the RHCOS, FCOS or SCOS template, or set topology.template in every failure domain',
  );
}

/** Returns nothing if a problem was found, here or before. */
export function resolveVsphereSettings(
  given: GivenSettings,
  config: VsphereConfig | undefined,
  problems: Problems,
): VsphereSettings | undefined {
  const { gateway, balancer = {}, insecure = false } = given;
  if (given.nameservers?.length === 0) problems.add(at('nameservers'), 'is empty. List a DNS server');
  if (balancer.image && balancer.external) {
    problems.add(at('balancer', 'image'), 'is not used beside "external", as no load balancer is built. Remove one');
  }
  if (given.caFile && insecure) problems.add(at('insecure'), 'turns off the check that caFile is for. Remove one');
  checkAddresses(given, config, problems);
  checkZones(given, config, problems);
  if (config) checkTemplate(given, config, problems);
  const dns = resolveDns(given.dns);
  if (problems.found || !gateway || !dns) return undefined;
  return {
    template: given.template,
    gateway,
    nameservers: [...new Set(present(given.nameservers))],
    addresses: resolveAddresses(given.addresses),
    dns,
    balancer,
    interface: given.interface,
    caFile: given.caFile,
    insecure,
  };
}

/** With no problem found, nothing was taken out. */
function resolveAddresses({ range, phpipam, static: lists }: GivenSettings['addresses'] = {}): AddressSource {
  const [first, last] = endsOf(range ?? '');
  if (first && last) return { range: { first, last } };
  if (!phpipam?.url) return { static: { workers: [], ...lists } as StaticAddresses };
  return { phpipam: { ...phpipam, url: phpipam.url.replace(/\/+$/, '') } as PhpIpamSettings };
}

function resolveDns(dns: GivenSettings['dns']): VsphereSettings['dns'] | undefined {
  if (typeof dns !== 'object') return dns;
  const server = hostAndPort(dns.server ?? '');
  if (!server || !dns.keyName) return undefined;
  return {
    server,
    zone: dns.zone && dnsName(dns.zone),
    reverseZone: dns.reverseZone && dnsName(dns.reverseZone),
    keyName: dnsName(dns.keyName),
    keyAlgorithm: dns.keyAlgorithm ?? 'hmac-sha256',
  };
}

const whatToWrite = `A cluster on vSphere needs a \`vsphere\` section in installer.yaml, beside install-config.yaml. For example:

vsphere:
  template: rhcos # the RHCOS, FCOS or SCOS template in vCenter
  gateway: 192.0.2.1
  nameservers: [192.0.2.53]
  addresses: # a range in the machine network, or static, or phpipam
    range: 192.0.2.10-192.0.2.40
  dns: # or "dns: external", to make the records yourself
    server: 192.0.2.53
    keyName: installer # its secret goes in DNS_UPDATE_KEYSECRET
`;

export function vsphereSettingsOf({ vsphere }: Settings): VsphereSettings {
  if (vsphere) return vsphere;
  throw new InstallerError(ExitCode.config, whatToWrite, {
    next: 'Write it with the values of your network, and check it with `installer validate`.',
  });
}
