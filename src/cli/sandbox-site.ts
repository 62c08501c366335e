import { addressesIn } from '../addresses.js';
import type { Settings } from '../config/types.js';
import { vsphereSettingsOf } from '../config/vsphere/settings.js';
import { mostWorkers, type VsphereConfig, type VsphereSettings } from '../config/vsphere/types.js';
import type { ExistingAddresses, ExistingSite } from '../sandbox/vsphere/existing.js';

/** All that the settings hold, and not only those in use, so that workers can be added later. */
function existingAddresses({ addresses, balancer }: VsphereSettings, masters: number): ExistingAddresses | undefined {
  if ('static' in addresses) return addresses.static;
  if (!('range' in addresses)) return undefined;
  const free = addressesIn(addresses.range, 2 + masters + mostWorkers);
  return {
    balancer: balancer.external ? undefined : free.shift(),
    bootstrap: free.shift(),
    controlPlane: free.splice(0, masters),
    workers: free,
  };
}

/** What the two files say that the user's vSphere site already has. */
export function siteOf(config: VsphereConfig, settings: Settings): ExistingSite {
  const given = vsphereSettingsOf(settings);
  const { addresses, dns, gateway, nameservers } = given;
  const { vcenter, failureDomains } = config.platform;
  const { user = 'administrator@vsphere.local', password } = config.login;
  const tagged = failureDomains.length > 1;
  return {
    vcenter: { host: vcenter.server, port: vcenter.port, user, password },
    failureDomains: failureDomains.map(({ region, zone, template = given.template ?? '', ...topology }) => ({
      ...topology,
      template,
      ...(tagged && { region, zone }),
    })),
    domain: config.domain,
    machineNetwork: config.machineNetwork,
    gateway,
    nameservers,
    dns: dns === 'external' ? undefined : { ...dns, ...dns.server, zone: dns.zone ?? config.baseDomain },
    addresses: existingAddresses(given, config.controlPlane.replicas),
    phpipam: 'phpipam' in addresses ? addresses.phpipam : undefined,
    userBalancer: given.balancer.external,
    apiAllowedCidrs: settings.apiAllowedCidrs,
  };
}
