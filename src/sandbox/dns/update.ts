// Dynamic updates, RFC 2136, as BIND 9 takes them.
import type { Tables } from '../account/operations.js';
import type { ZoneRecord } from '../vsphere/model.js';
import { classes, dataOf, type Message, type WireRecord } from './wire.js';
import { addRecord, canonical, isWithin } from './zones.js';

export const rcodes = {
  NOERROR: 0,
  FORMERR: 1,
  SERVFAIL: 2,
  NXDOMAIN: 3,
  NOTIMP: 4,
  REFUSED: 5,
  YXDOMAIN: 6,
  YXRRSET: 7,
  NXRRSET: 8,
  NOTAUTH: 9,
  NOTZONE: 10,
};
export type Rcode = keyof typeof rcodes;

const isStored = (type: string): type is ZoneRecord['type'] => ['A', 'PTR', 'TXT', 'CNAME'].includes(type);
const isHostName = (name: string): boolean => /^(\*\.)?([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+$/.test(`${name}.`);

const setOf = (tables: Tables, zone: string, { name, type }: WireRecord) =>
  tables.zoneRecords.where({ zone, name }).filter((record) => type === 'ANY' || record.type === type);

function unmet(tables: Tables, zone: string, message: Message, wanted: WireRecord): Rcode | undefined {
  const [present, anyType] = [setOf(tables, zone, wanted), wanted.type === 'ANY'];
  if (wanted.ttl !== 0 || (wanted.class === classes.IN) === (wanted.dataLength === 0)) return 'FORMERR';
  if (wanted.class === classes.ANY) return present.length > 0 ? undefined : anyType ? 'NXDOMAIN' : 'NXRRSET';
  if (wanted.class === classes.NONE) return present.length === 0 ? undefined : anyType ? 'YXDOMAIN' : 'YXRRSET';
  const siblings = message.answers.filter(({ name, type }) => name === wanted.name && type === wanted.type);
  const values = new Set(siblings.filter((other) => other.class === classes.IN).map((other) => dataOf(message, other)));
  return present.length === values.size && present.every(({ data }) => values.has(data)) ? undefined : 'NXRRSET';
}

function flawOf(message: Message, change: WireRecord): Rcode | undefined {
  const deletesSet = change.class === classes.ANY;
  if (!Object.values(classes).includes(change.class) || deletesSet !== (change.dataLength === 0)) return 'FORMERR';
  if (change.class !== classes.IN) return change.ttl === 0 ? undefined : 'FORMERR';
  if (!isStored(change.type)) return 'NOTIMP';
  const hostNames: Record<string, string> = { A: change.name, PTR: dataOf(message, change) };
  const hostName = hostNames[change.type];
  return hostName === undefined || isHostName(hostName) ? undefined : 'REFUSED';
}

function apply(tables: Tables, zone: string, message: Message, change: WireRecord): void {
  const { name, type, ttl } = change;
  const present = setOf(tables, zone, change);
  if (change.class !== classes.IN || !isStored(type)) {
    const doomed = present.filter(({ data }) => change.class === classes.ANY || data === dataOf(message, change));
    for (const { id } of doomed) tables.zoneRecords.delete(id);
    return;
  }
  // An alias and other records cannot share a name, and the later one is dropped without a word.
  if (tables.zoneRecords.where({ zone, name }).some((other) => (other.type === 'CNAME') !== (type === 'CNAME'))) return;
  for (const { id } of present) {
    if (type === 'CNAME') tables.zoneRecords.delete(id);
    else tables.zoneRecords.update(id, { ttl });
  }
  addRecord(tables, { zone, name, type, ttl, data: dataOf(message, change) });
}

/** Makes all of the changes or none. */
export function updateZone(tables: Tables, message: Message, isSigned: boolean): Rcode {
  const { questions, answers: prerequisites, authorities: changes } = message;
  if (questions[0]?.type !== 'SOA') return 'FORMERR';
  const zone = tables.zones.get(canonical(questions[0].name));
  if (!zone) return 'NOTAUTH';
  if (!isSigned) return 'REFUSED';
  if (![...prerequisites, ...changes].every(({ name }) => isWithin(name, zone.id))) return 'NOTZONE';
  const problem = [
    ...prerequisites.map((wanted) => unmet(tables, zone.id, message, wanted)),
    ...changes.map((change) => flawOf(message, change)),
  ].find(Boolean);
  if (problem) return problem;
  for (const change of changes) apply(tables, zone.id, message, change);
  tables.zones.update(zone.id, { serial: zone.serial + 1 });
  return 'NOERROR';
}
