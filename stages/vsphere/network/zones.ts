import { zoneOf } from '../../../src/dns/query.js';
import { ExitCode, InstallerError, listed } from '../../../src/errors.js';
import type { Services } from '../declare.js';
import { updateServer } from './reach.js';
import { dnsUpdatesOf, recordsOf, siteOf } from './site.js';
import type { Addressing, NetworkValues } from './values.js';

/** An update must name the very zone that holds its record, and the server takes any other for a bad signature. */
export async function findZones(services: Services, addressing: Addressing): Promise<NetworkValues['dns_zones']> {
  const dns = dnsUpdatesOf(services);
  if (!dns) throw new Error('External DNS has no zones of ours');
  const server = updateServer(services, dns);
  const { domain } = services.config;
  const problems = new Set<string>();
  const zoneFor = async (name: string, what: string, setting: 'zone' | 'reverseZone'): Promise<string[]> => {
    const zone = await zoneOf(server, name);
    if (!zone) problems.add(`it has no zone for ${what}`);
    else if (zone !== (dns[setting] ?? zone))
      problems.add(`vsphere.dns.${setting} is ${dns[setting]}, but the zone for ${what} is ${zone}`);
    return zone ? [zone] : [];
  };

  const [forward] = await zoneFor(domain, domain, 'zone');
  const reverse = new Set<string>();
  for (const { name, type } of recordsOf(services, addressing)) {
    if (type !== 'PTR') continue;
    for (const zone of await zoneFor(name, `PTR records in ${name.replace(/^\d+\./, '')}`, 'reverseZone'))
      reverse.add(zone);
  }
  if (forward && problems.size === 0)
    return { forward, reverse: [...reverse], namesBalancer: !siteOf(services).balancer.external };
  throw new InstallerError(
    ExitCode.config,
    listed(`The DNS server ${server.name} cannot take the records:`, [...problems]),
    {
      next: 'Add the zone or correct vsphere.dns. To keep the records yourself, write `dns: external`.',
    },
  );
}
