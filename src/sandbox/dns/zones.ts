import type { Account } from '../account/account.js';
import { matches } from '../account/faults.js';
import type { Tables } from '../account/operations.js';
import type { ZoneRecord } from '../vsphere/model.js';

export const canonical = (name: string): string => name.toLowerCase().replace(/\.$/, '');
export const reverseName = (address: string): string => `${address.split('.').reverse().join('.')}.in-addr.arpa`;
export const isWithin = (name: string, zone: string): boolean => `.${name}`.endsWith(`.${zone}`);
const parentOf = (name: string): string => name.replace(/^[^.]*\.?/, '');

/** The closest zone that holds the name. */
export function zoneOf(tables: Tables, name: string): string | undefined {
  if (name === '') return undefined;
  return tables.zones.get(name)?.id ?? zoneOf(tables, parentOf(name));
}

export function addRecord(tables: Tables, record: Omit<ZoneRecord, 'id'>): void {
  tables.zoneRecords.put({ ...record, id: `${record.name} ${record.type} ${record.data}` });
}

/** The records of a zone as they are served, after `wrongRecords`. */
function served({ tables, faultFile }: Account, zone: string): Readonly<ZoneRecord>[] {
  return tables.zoneRecords.where({ zone }).flatMap((record) => {
    const fault = faultFile.last.wrongRecords.find(
      ({ name, type }) => type === record.type && matches(name, record.name),
    );
    if (!fault) return [record];
    return fault.data === undefined ? [] : [{ ...record, data: fault.data }];
  });
}

/** All records at a name, or those of the wildcard that covers it (RFC 4592). Undefined if there is no such name. */
export function recordsAt(account: Account, name: string): Readonly<ZoneRecord>[] | undefined {
  const zone = zoneOf(account.tables, name);
  if (zone === undefined) return undefined;
  const records = served(account, zone);
  const exists = (node: string) => node === zone || records.some((record) => isWithin(record.name, node));
  if (exists(name)) return records.filter((record) => record.name === name);
  let encloser = parentOf(name);
  while (!exists(encloser)) encloser = parentOf(encloser);
  const wildcard = records.filter((record) => record.name === `*.${encloser}`);
  return wildcard.length > 0 ? wildcard.map((record) => ({ ...record, name })) : undefined;
}

const longestAliasChain = 8;

/** The records that answer a question: any aliases on the way, and then those of the type. */
export function answersTo(account: Account, name: string, type: string, depth = 0): Readonly<ZoneRecord>[] {
  const records = recordsAt(account, name) ?? [];
  const alias = records.find((record) => record.type === 'CNAME');
  if (!alias || type === 'CNAME') return records.filter((record) => record.type === type);
  return depth < longestAliasChain ? [alias, ...answersTo(account, alias.data, type, depth + 1)] : [];
}

/** What a machine's resolver gets for a name: addresses, or for `reverseName(address)` and PTR, names. */
export const resolve = (account: Account, name: string, type: ZoneRecord['type'] = 'A'): string[] =>
  answersTo(account, canonical(name), type)
    .filter((record) => record.type === type)
    .map(({ data }) => data);

export const isNameServer = (tables: Tables, address: string): boolean =>
  tables.nameServers.get(`${address}:53`) !== undefined;
