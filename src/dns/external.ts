import pLimit from 'p-limit';
import { InstallerError } from '../errors.js';
import { type DnsServer, lookUp, parentOf } from './query.js';
import { wildcardProblem } from './reader.js';
import { type DnsRecord, probeUnder } from './records.js';

async function problemWith({ name, type, value }: DnsRecord, resolver: DnsServer): Promise<string[]> {
  // A record called `*` is not enough: it must answer for other names.
  const values = await lookUp(resolver, name.startsWith('*.') ? probeUnder(parentOf(name)) : name, type);
  const others = values.filter((other) => other !== value).join(', ');
  if (values.length === 0) return [`${name} has no ${type} record, and needs ${value}`];
  if (!values.includes(value)) return [`${name} holds ${others}, and needs ${value}`];
  return others ? [`${name} holds ${others} as well, and needs only ${value}`] : [];
}

/** How one resolver's answers differ from these records. */
async function problemsAt(resolver: DnsServer, domain: string, records: DnsRecord[]): Promise<string[]> {
  const explained = (error: unknown): string[] => {
    if (!(error instanceof InstallerError)) throw error;
    return [error.message];
  };
  const wildcard = await lookUp(resolver, probeUnder(domain), 'A').catch((error) => ({ failure: explained(error) }));
  if ('failure' in wildcard) return wildcard.failure;
  const limit = pLimit(16);
  const problems = await Promise.all(records.map((record) => limit(problemWith, record, resolver).catch(explained)));
  // Until the domain has a record of its own, the answer may come from a wildcard further up.
  const isOwnWildcard = wildcard.length > 0 && problems.flat().length === 0;
  return isOwnWildcard ? [wildcardProblem(domain)] : problems.flat();
}

/** What is wrong with records that someone else keeps, as each of the nodes' name servers gives them. */
export async function recordProblems(resolvers: DnsServer[], domain: string, records: DnsRecord[]): Promise<string[]> {
  const each = await Promise.all(resolvers.map((resolver) => problemsAt(resolver, domain, records)));
  return [...new Set(each.flat())].map((problem) => {
    const at = resolvers.filter((_, index) => each[index]?.includes(problem)).map(({ name }) => name);
    const isPlain = at.length === resolvers.length || at.every((name) => problem.includes(`server ${name} `));
    return isPlain ? problem : `${problem} (at ${at.join(', ')})`;
  });
}
