import { vsphereSettingsOf } from '../../../src/config/vsphere/settings.js';
import type { DnsUpdateSettings, PhpIpamSettings, VsphereSettings } from '../../../src/config/vsphere/types.js';
import type { AddressesByLabel } from '../../../src/ipam/reservations.js';
import type { Services } from '../declare.js';
import { byLabel } from './hosts.js';
import { type ClusterRecord, recordsFor } from './records.js';
import type { Addressing } from './values.js';

type HasSettings = Pick<Services, 'settings'>;

export const siteOf = ({ settings }: HasSettings): VsphereSettings => vsphereSettingsOf(settings);

/** Nothing if someone else keeps the records. */
export function dnsUpdatesOf(services: HasSettings): DnsUpdateSettings | undefined {
  const { dns } = siteOf(services);
  return dns === 'external' ? undefined : dns;
}

export function phpIpamOf(services: HasSettings): PhpIpamSettings | undefined {
  const { addresses } = siteOf(services);
  return 'phpipam' in addresses ? addresses.phpipam : undefined;
}

export const recordsAt = (services: Services, addresses: AddressesByLabel): ClusterRecord[] =>
  recordsFor(services.config.domain, addresses, !siteOf(services).balancer.external);

export const recordsOf = (services: Services, addressing: Addressing): ClusterRecord[] =>
  recordsAt(services, byLabel(addressing));
