import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { Look } from '../engine/look.js';
import { type DnsServer, lookUp, parentOf, zoneOf } from './query.js';
import { type DnsRecord, ownerRecord, probeUnder, type RecordType } from './records.js';

export interface Answer {
  values: string[];
  /** A wildcard gives this same answer, so the name may hold nothing of its own. */
  isWildcards: boolean;
}

/** Reads a cluster's records from the server that takes its updates, and tells them from a wildcard's answers. */
export class Reader {
  /** A burst of datagrams would lose some. */
  private readonly limit = pLimit(16);

  constructor(
    private readonly server: DnsServer,
    private readonly domain: string,
    private readonly look: Look,
  ) {}

  private lookUp(name: string, type: RecordType): Promise<string[]> {
    return this.look.once(`dns ${type} ${name}`, () => this.limit(lookUp, this.server, name, type));
  }

  async answer({ name, type }: Pick<DnsRecord, 'name' | 'type'>): Promise<Answer> {
    const values = await this.lookUp(name, type);
    const probe = probeUnder(type === 'PTR' ? parentOf(name) : this.domain);
    return { values, isWildcards: values.length > 0 && isDeepStrictEqual(values, await this.lookUp(probe, type)) };
  }

  /** What the name itself holds. */
  async held(record: Pick<DnsRecord, 'name' | 'type'>): Promise<string[]> {
    const { values, isWildcards } = await this.answer(record);
    return isWildcards ? [] : values;
  }

  owners(): Promise<string[]> {
    return this.held(ownerRecord(this.domain, ''));
  }

  /** Whether there is a `*.<domain>`. One further up does no harm: it stops applying once the domain has a record. */
  async hasWildcard(): Promise<boolean> {
    const { domain } = this;
    const answer = await this.lookUp(probeUnder(domain), 'A');
    if (answer.length === 0) return false;
    if ((await this.look.once('dns zone', () => zoneOf(this.server, domain))) === domain) return true;
    const above = await Promise.all([domain, probeUnder(parentOf(domain))].map((name) => this.lookUp(name, 'A')));
    return !above.every((other) => isDeepStrictEqual(other, answer));
  }
}

export const wildcardProblem = (domain: string): string =>
  `the wildcard record *.${domain} answers for machines that do not exist, and would keep them in the balancer`;
