import type { Tables } from '../account/operations.js';
import type { ExistingSite } from '../vsphere/existing.js';
import type { ZoneRecord } from '../vsphere/model.js';
import { addRecord, canonical, reverseName, zoneOf } from './zones.js';

export function addZone(tables: Tables, name: string): void {
  if (!tables.zones.get(canonical(name))) tables.zones.put({ id: canonical(name), serial: 1 });
}

/** The one reverse zone, cut at a whole octet, that covers the network. */
function reverseZoneOf(cidr: string): string {
  const [address = '', prefix] = cidr.split('/');
  const octets = Math.min(Math.max(Math.floor(Number(prefix) / 8), 1), 3);
  return reverseName(address.split('.').slice(0, octets).join('.'));
}

function setRecord(tables: Tables, name: string, type: ZoneRecord['type'], data: string): void {
  for (const { id } of tables.zoneRecords.where({ name, type })) tables.zoneRecords.delete(id);
  const zone = zoneOf(tables, name);
  if (zone) addRecord(tables, { zone, name, type, data, ttl: 300 });
}

function pointClusterAt(tables: Tables, domain: string, address: string): void {
  for (const name of ['api', 'api-int', '*.apps']) setRecord(tables, `${name}.${domain}`, 'A', address);
}

const externalDnsKey = (domain: string): string => `external DNS of ${domain}`;

/** What the user does for a machine, once its address is known, if they keep the cluster's records themselves. */
export function recordAsUser(tables: Tables, hostName: string, address: string): void {
  const [, host, domain = ''] = /^([^.]*)\.(.*)$/.exec(hostName) ?? [];
  if (!tables.settings.get(externalDnsKey(domain))) return;
  setRecord(tables, hostName, 'A', address);
  setRecord(tables, reverseName(address), 'PTR', hostName);
  if (host === 'balancer') pointClusterAt(tables, domain, address);
}

export function seedDns(tables: Tables, site: ExistingSite): void {
  const { dns, domain, addresses, userBalancer } = site;
  for (const address of site.nameservers) tables.nameServers.put({ id: `${address}:53` });
  addZone(tables, dns?.zone ?? domain.replace(/^[^.]*\./, ''));
  addZone(tables, dns?.reverseZone ?? reverseZoneOf(site.machineNetwork));
  if (dns) {
    tables.nameServers.put({ id: `${dns.host}:${dns.port}` });
    const id = canonical(dns.keyName);
    if (!tables.updateKeys.get(id)) tables.updateKeys.put({ id, algorithm: dns.keyAlgorithm });
    tables.settings.delete(externalDnsKey(domain));
    return;
  }
  tables.settings.put({ id: externalDnsKey(domain), value: 'true' });
  const numbered = (role: string, list: readonly string[] = []) =>
    list.map((address, index) => [`${role}-${index}`, address]);
  const hosts = [
    ['balancer', userBalancer ? undefined : addresses?.balancer],
    ['bootstrap', addresses?.bootstrap],
    ...numbered('master', addresses?.controlPlane),
    ...numbered('worker', addresses?.workers),
  ];
  for (const [host, address] of hosts) if (address) recordAsUser(tables, `${host}.${domain}`, address);
  if (userBalancer) pointClusterAt(tables, domain, userBalancer);
}
