import { isDeepStrictEqual } from 'node:util';
import type { Reader } from './reader.js';
import { type DnsRecord, ownerRecord } from './records.js';

/** A record that the cluster has or may have, with the stage that makes it. */
export interface StagedRecord extends DnsRecord {
  stage: string;
}

export interface Claim {
  infraId: string;
  domain: string;
  /** The IDs that our states hold. */
  stateIds: ReadonlySet<string>;
}

/** `export` is this cluster too, by an exported stack. `contested` has our claim beside that of another install. */
export type Owner = 'us' | 'export' | 'nobody' | 'another' | 'contested';

export const idOf = ({ name }: Pick<DnsRecord, 'name'>): string => `${name}.`;
export const isAnothers = (owner: Owner): boolean => owner === 'another' || owner === 'contested';
export const holdsOnly = (values: string[], { value }: DnsRecord): boolean => isDeepStrictEqual(values, [value]);

/**
 * The provider adds to a record that has appeared since its plan. It then fails unless its value is the only one, so of
 * two installs that race, at most one goes on to make the other records. That one is the owner.
 */
export async function ownerOf(reader: Reader, { domain, infraId, stateIds }: Claim): Promise<Owner> {
  const owners = await reader.owners();
  if (holdsOnly(owners, ownerRecord(domain, infraId))) return 'us';
  if (holdsOnly(owners, ownerRecord(domain, infraId, { exported: true }))) return 'export';
  if (owners.includes(ownerRecord(domain, infraId).value))
    return stateIds.has(idOf({ name: `api-int.${domain}` })) ? 'us' : 'contested';
  return owners.length ? 'another' : 'nobody';
}

/** Why a record that exists is not ours. Nothing if it is. */
export function whyNotOurs(record: StagedRecord, values: string[], owner: Owner, claim: Claim): string | undefined {
  if (record.type === 'TXT' && (owner === 'us' || owner === 'contested')) return undefined;
  if (!holdsOnly(values, record)) return `it holds ${values.join(', ')}`;
  const { name } = ownerRecord(claim.domain, claim.infraId);
  if (owner === 'nobody') return `there is no TXT record ${name} to show that it is this cluster's`;
  if (isAnothers(owner)) return `the TXT record ${name} names another cluster`;
  // The owner record is made with the network stage, and speaks for that alone.
  return owner === 'export' && record.stage === 'network' ? 'an exported stack made it' : undefined;
}

/** Those of these records that someone else has. The provider would merge ours into them, and later delete both. */
export async function strangersAmong(
  records: StagedRecord[],
  reader: Reader,
  claim: Claim,
): Promise<{ record: StagedRecord; why: string }[]> {
  const owner = await ownerOf(reader, claim);
  const judged = records.map(async (record) => {
    const values = await reader.held(record);
    // Someone has deleted the owner record from under us, and the apply brings it back.
    const isOrphan = owner === 'nobody' && claim.stateIds.has(idOf(record));
    const why = values.length > 0 && whyNotOurs(record, values, isOrphan ? 'us' : owner, claim);
    return why ? [{ record, why }] : [];
  });
  return (await Promise.all(judged)).flat();
}
