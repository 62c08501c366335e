import pLimit from 'p-limit';
import { ExitCode, InstallerError } from '../errors.js';
import type { Kind } from './kinds.js';
import { Look } from './look.js';
import { externalOwner } from './tags.js';

export interface ClusterSummary {
  infraId: string;
  /** When its oldest resource was made. Absent if none of those that remain says. */
  createdAt: string | undefined;
  resources: { kind: string; name: string }[];
}

/** As openshift-install makes them: at most 21 characters of the cluster's name, and 5 random ones. */
const infraIdPattern = /^[a-z0-9][a-z0-9-]{0,20}-[a-z0-9]{5}$/;

export function assertInfraId(text: string): void {
  if (infraIdPattern.test(text)) return;
  const message = `${JSON.stringify(text)} is not an infrastructure ID, which looks like demo-x7k2p`;
  throw new InstallerError(ExitCode.config, message, { next: 'installer list clusters' });
}

/** Those of the `candidates` that are clusters with resources, oldest first. */
export async function summarizeClusters(
  candidates: string[],
  kindsOf: (infraId: string) => Kind[],
): Promise<ClusterSummary[]> {
  const ids = [...new Set(candidates)].filter((id) => id !== externalOwner && infraIdPattern.test(id));
  const look = new Look();
  const limit = pLimit(4);
  const clusters = await Promise.all(ids.map((infraId) => limit(() => summarize(kindsOf(infraId), look, infraId))));
  return clusters
    .filter((cluster) => cluster.resources.length > 0)
    .sort((a, b) => `${a.createdAt} ${a.infraId}`.localeCompare(`${b.createdAt} ${b.infraId}`));
}

async function summarize(kinds: Kind[], look: Look, infraId: string): Promise<ClusterSummary> {
  const found = await Promise.all(kinds.map(async (kind) => kind.find?.(look) ?? []));
  const ours = found.flat().filter(({ verdict }) => verdict === 'ours');
  const times = ours.flatMap(({ createdAt }) => createdAt ?? []).sort((a, b) => Date.parse(a) - Date.parse(b));
  return { infraId, createdAt: times[0], resources: ours.map(({ kind, name }) => ({ kind, name })) };
}
