import { reverseName } from '../addresses.js';
import { ownerTag } from '../engine/tags.js';

export const terraformTypes = { A: 'dns_a_record_set', PTR: 'dns_ptr_record', TXT: 'dns_txt_record_set' } as const;
export type RecordType = keyof typeof terraformTypes;

/** Names are in lower case, without a final dot. Each of our record sets holds one value. */
export interface DnsRecord {
  name: string;
  type: RecordType;
  value: string;
}

/** The balancer drops a machine this long after its record has gone. */
const ttl = 60;

export const hostRecords = (name: string, address: string): DnsRecord[] => [
  { name, type: 'A', value: address },
  { name: reverseName(address), type: 'PTR', value: name },
];

/** Says whose the records of a domain are. Addresses cannot, since one install reuses those of the last. */
export function ownerRecord(domain: string, infraId: string, { exported = false } = {}): DnsRecord {
  return { name: `_installer-owner.${domain}`, type: 'TXT', value: ownerTag(infraId) + (exported ? ' external' : '') };
}

/** A name that nobody makes, so that only a wildcard answers for it. */
export const probeUnder = (domain: string): string => `installer-wildcard-probe.${domain}`;

export function zoneFileLines(records: DnsRecord[]): string[] {
  const width = Math.max(...records.map(({ name }) => name.length)) + 1;
  return records.map(({ name, type, value }) => {
    const data = { A: value, PTR: `${value}.`, TXT: `"${value}"` }[type];
    return `${`${name}.`.padEnd(width)} ${ttl} IN ${type.padEnd(3)} ${data}`;
  });
}

/** The arguments that the provider's resources have in common. */
export const placeOf = (name: string, zone: string) => ({
  zone: `${zone}.`,
  name: name.slice(0, -zone.length - 1) || undefined,
  ttl,
});
