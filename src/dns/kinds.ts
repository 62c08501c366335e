import * as z from 'zod';
import type { Attributes, Finding, Kind, Resource } from '../engine/kinds.js';
import { Glance, type Look } from '../engine/look.js';
import { inTheWay } from '../engine/ownership.js';
import { allOrEveryError, ExitCode, InstallerError } from '../errors.js';
import type { NotYet } from '../wait.js';
import {
  type Claim,
  holdsOnly,
  idOf,
  isAnothers,
  ownerOf,
  type StagedRecord,
  strangersAmong,
  whyNotOurs,
} from './ownership.js';
import type { DnsServer } from './query.js';
import { Reader, wildcardProblem } from './reader.js';
import { type DnsRecord, ownerRecord, type RecordType, terraformTypes } from './records.js';

export interface RecordScope extends Claim {
  server: DnsServer;
  /** The A and PTR records that the cluster needs now, as far as its addresses are known. */
  wanted(): Promise<StagedRecord[]>;
  /** Those, and all that another copy of the directory could have made. */
  possible(look: Look): Promise<StagedRecord[]>;
  /** Deletes the whole set, or all but the texts in `keep`. */
  remove(record: DnsRecord, keep: string[]): Promise<NotYet | undefined>;
}

const attributesSchema = z.object({
  zone: z.string(),
  name: z.string().nullish(),
  addresses: z.array(z.string()).optional(),
  ptr: z.string().optional(),
  txt: z.array(z.string()).optional(),
});

function recordIn(attributes: Attributes, type: RecordType): DnsRecord {
  const { zone, name, addresses, ptr, txt } = attributesSchema.parse(attributes);
  const plain = (text: string): string => text.replace(/\.$/, '');
  return { name: plain(name ? `${name}.${zone}` : zone), type, value: (addresses ?? txt)?.[0] ?? plain(ptr ?? '') };
}

const resourceOf = (record: DnsRecord): Resource => ({
  kind: terraformTypes[record.type],
  id: idOf(record),
  name: record.name,
  health: 'ready',
});

/** The rows for DNS records. A record is ours if the owner record names this cluster, and it holds only our value. */
export function dnsKinds(scope: RecordScope): Kind[] {
  const { server, domain, infraId, stateIds } = scope;
  const ownerTxt: StagedRecord = { ...ownerRecord(domain, infraId), stage: 'network' };
  const now = new Reader(server, domain, new Glance());
  /** Terraform deletes the owner record with its stage, before the sweep looks for what the states did not know. */
  let wasOwner = false;
  /** A wildcard goes on answering for these. */
  const deleted = new Set<string>();

  /** Once someone else has changed a record, ours is gone: Terraform must neither correct nor delete theirs. */
  async function get(record: DnsRecord): Promise<Resource | undefined> {
    const owner = await ownerOf(now, scope);
    // An apply takes the claim of an install that lost a race out of the owner record.
    const isIntact = (record.type === 'TXT' && owner === 'us') || holdsOnly(await now.held(record), record);
    const isOurs = isIntact && !isAnothers(owner);
    return isOurs ? resourceOf(record) : undefined;
  }

  async function match(planned: DnsRecord): Promise<Resource | undefined> {
    if (await now.hasWildcard())
      throw new InstallerError(ExitCode.infrastructure, wildcardProblem(domain), {
        next: 'Remove it, then run the command again.',
      });
    const owner = await ownerOf(now, scope);
    if (owner === 'another') throw inTheWay(resourceOf(ownerTxt), `it holds ${(await now.owners()).join(', ')}`);
    if (owner === 'contested') {
      const message = `Two installs have claimed ${domain} at once: ${ownerTxt.name} holds ${(await now.owners()).join(', ')}`;
      throw new InstallerError(ExitCode.infrastructure, message, {
        next: "Run `installer destroy cluster`, which leaves the other's claim and records. Then choose another name.",
      });
    }
    const wanted = await scope.wanted();
    const stage = wanted.find(({ name }) => name === planned.name)?.stage ?? ownerTxt.stage;
    // A new owner record would make ours whatever is there already.
    const atStake = planned.type === 'TXT' && owner === 'nobody' ? wanted : [{ ...planned, stage }];
    const strangers = await strangersAmong(atStake, now, scope);
    await allOrEveryError(strangers.map(({ record, why }) => Promise.reject(inTheWay(resourceOf(record), why))));
    return (await now.held(planned)).length ? resourceOf(planned) : undefined;
  }

  async function findingOf(record: StagedRecord, reader: Reader): Promise<Finding[]> {
    const [{ values, isWildcards }, owner] = await Promise.all([reader.answer(record), ownerOf(reader, scope)]);
    if (values.length === 0) return [];
    const id = idOf(record);
    const why = whyNotOurs(record, values, owner === 'nobody' && wasOwner ? 'us' : owner, scope);
    if (isWildcards && (why || deleted.has(id))) return [];
    // The user hears of a stranger's record only where it could be taken for ours.
    const isInOurDomain = owner === 'us' && record.type === 'A';
    if (why && !isInOurDomain && !values.includes(record.value) && !stateIds.has(id)) return [];
    const keep = owner === 'contested' ? values.filter((value) => value !== record.value) : [];
    const finding: Finding = {
      ...resourceOf(record),
      stage: record.stage,
      verdict: why ? 'kept' : 'ours',
      reason: why ?? `it holds only ${record.value}, and ${ownerTxt.name} names this cluster`,
      remove: () => scope.remove(record, keep).then((refusal) => refusal ?? void deleted.add(id)),
    };
    if (record.type !== 'TXT' || why) return [finding];
    const remember = async (): Promise<void> => {
      wasOwner = owner === 'us';
    };
    const after = [terraformTypes.A, terraformTypes.PTR];
    return [{ ...finding, reason: 'it names this cluster', after, record: remember }];
  }

  async function find(type: RecordType, look: Look): Promise<Finding[]> {
    const reader = new Reader(server, domain, look);
    const records = type === 'TXT' ? [ownerTxt] : (await scope.possible(look)).filter((each) => each.type === type);
    const found = (await Promise.all(records.map((record) => findingOf(record, reader)))).flat();
    // A worker may have the address that the bootstrap machine had, and with it the name of its PTR record.
    const ours = found.filter(({ verdict }) => verdict === 'ours');
    return [...new Map([...found, ...ours].map((finding) => [finding.id, finding])).values()];
  }

  return (['A', 'PTR', 'TXT'] as const).map((type) => ({
    type: terraformTypes[type],
    get: (state) => get(recordIn(state, type)),
    match: (planned) => match(recordIn(planned, type)),
    find: (look) => find(type, look),
  }));
}
