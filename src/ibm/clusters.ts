import pLimit from 'p-limit';
import { Look } from '../engine/look.js';
import { externalOwner, ownersIn } from '../engine/tags.js';
import { ExitCode, InstallerError } from '../errors.js';
import type { IbmCloud } from './cloud.js';
import { powerVsKinds } from './kinds/index.js';
import { flatMapAll } from './kinds/row.js';
import { operators, ownNames } from './names.js';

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

/** The clusters that this installer built, oldest first. Each resource is one that its own service lists. */
export async function listClusters(cloud: IbmCloud): Promise<ClusterSummary[]> {
  // The tagging service does not lag as search does, and names stand in for tags that never arrived.
  const [tags, serviceIds] = await Promise.all([cloud.tags.inUse(), cloud.iam.serviceIds()]);
  const suffixes = operators.map(ownNames('').serviceId);
  const named = serviceIds.flatMap(({ name }) =>
    suffixes.filter((suffix) => name.endsWith(suffix)).map((suffix) => name.slice(0, -suffix.length)),
  );
  const ids = [...new Set([...ownersIn(tags), ...named])].filter(
    (id) => id !== externalOwner && infraIdPattern.test(id),
  );

  const look = new Look();
  const limit = pLimit(4);
  const clusters = await Promise.all(ids.map((infraId) => limit(() => summarize(cloud, look, infraId))));
  return clusters
    .filter((cluster) => cluster.resources.length > 0)
    .sort((a, b) => `${a.createdAt} ${a.infraId}`.localeCompare(`${b.createdAt} ${b.infraId}`));
}

async function summarize(cloud: IbmCloud, look: Look, infraId: string): Promise<ClusterSummary> {
  const found = await flatMapAll(powerVsKinds(cloud, { infraId }), async (kind) => kind.find?.(look) ?? []);
  const ours = found.filter(({ verdict }) => verdict === 'ours');
  const times = ours.flatMap(({ createdAt }) => createdAt ?? []).sort((a, b) => Date.parse(a) - Date.parse(b));
  return { infraId, createdAt: times[0], resources: ours.map(({ kind, name }) => ({ kind, name })) };
}
