import { rootCertificates } from 'node:tls';
import type { DnsUpdateSettings, PhpIpamSettings } from '../../../src/config/vsphere/types.js';
import type { DnsServer } from '../../../src/dns/query.js';
import { dispatcherFor } from '../../../src/http.js';
import { PhpIpam } from '../../../src/ipam/phpipam.js';
import type { Endpoint } from '../../../src/surroundings.js';
import type { Services } from '../declare.js';
import { siteOf } from './site.js';

function dnsServer(services: Services, address: Endpoint, isResolver: boolean): DnsServer {
  const name = address.port === 53 ? address.host : `${address.host}:${address.port}`;
  return { ...services.pacing, name, endpoint: services.dnsServer(address), isResolver };
}

export const updateServer = (services: Services, { server }: DnsUpdateSettings): DnsServer =>
  dnsServer(services, server, false);

/** The name servers that the nodes use. */
export const resolversOf = (services: Services): DnsServer[] =>
  siteOf(services).nameservers.map((host) => dnsServer(services, { host, port: 53 }, true));

export async function phpIpamAt(services: Services, subnet: PhpIpamSettings): Promise<PhpIpam> {
  const { env, pacing } = services;
  const { authorities } = await services.trust();
  const dispatcher = dispatcherFor(env, { ca: [...rootCertificates, ...authorities] });
  return new PhpIpam({ ...subnet, ...pacing, token: services.phpipamToken(), dispatcher });
}
