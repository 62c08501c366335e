import { dnsProviderEnvironment, withoutDnsSettings } from '../../../src/dns/provider.js';
import type { Platform } from '../../../src/engine/installation.js';
import type { Kind } from '../../../src/engine/kinds.js';
import { withoutToken } from '../../../src/ipam/token.js';
import type { Problem, Work } from '../../../src/preflight.js';
import type { Environment } from '../../../src/surroundings.js';
import type { Services, Session } from '../declare.js';
import type { networkKinds as kindsOf } from './kinds.js';
import { dnsUpdatesOf, phpIpamOf } from './site.js';
import type { NetworkValues } from './values.js';

// What the rest of the platform calls. Each part loads its clients only when it is used.

export const networkKinds = async (...scope: Parameters<typeof kindsOf>): Promise<Kind[]> =>
  (await import('./kinds.js')).networkKinds(...scope);

export const networkChecks = (session: Session): Record<string, (work: Work) => Promise<Problem[]>> => ({
  addresses: async () => (await import('./preflight.js')).checkAddresses(session),
  dns: async (work) => (await import('./preflight.js')).checkDns(session, work),
  balancer: async (work) => (await import('./preflight.js')).checkBalancer(session, work),
});

/** The values that shape the stacks, with nothing reserved. */
export async function previewNetwork(session: Session): Promise<Partial<NetworkValues>> {
  const assigned = await (await import('./addresses.js')).foreseeAddresses(session);
  return {
    ...assigned,
    ...(!session.settings.vsphere?.balancer.external && {
      balancer_setup: (await import('../balancer/setup.js')).balancerSetup(session),
    }),
    ...(dnsUpdatesOf(session) && { dns_zones: await (await import('./zones.js')).findZones(session, assigned) }),
  };
}

/** A destroy must not begin unless it can find and remove the records and the reservations too. */
export async function checkNetworkAccess(session: Session): Promise<void> {
  await (await import('./addresses.js')).refuseLosingTrack(session);
  checkNetworkSecrets(session);
}

export function checkNetworkSecrets(services: Services): void {
  if (dnsUpdatesOf(services)) services.dnsKeySecret();
  if (phpIpamOf(services)) services.phpipamToken();
}

export const afterDestroy =
  (session: Session): NonNullable<Platform['afterDestroy']> =>
  async (what, kinds, pace) => {
    const { afterBootstrap, afterCluster } = await import('./after-destroy.js');
    return what === 'bootstrap' ? afterBootstrap(session, kinds, pace) : afterCluster(session);
  };

/** Terraform's environment, with what the DNS provider needs and without phpIPAM's token. */
export function withNetworkEnvironment(
  env: Environment,
  services: Pick<Services, 'settings' | 'dnsServer' | 'dnsKeySecret'>,
): Environment {
  const dns = dnsUpdatesOf(services);
  const key = dns && { name: dns.keyName, algorithm: dns.keyAlgorithm, secret: services.dnsKeySecret() };
  return {
    ...withoutToken(withoutDnsSettings(env)),
    ...(key && dnsProviderEnvironment(services.dnsServer(dns.server), key)),
  };
}
