import { type ClusterSummary, summarizeClusters } from '../engine/clusters.js';
import { ownersIn } from '../engine/tags.js';
import type { IbmCloud } from './cloud.js';
import { powerVsKinds } from './kinds/index.js';
import { operators, ownNames } from './names.js';

/** The clusters that this installer built. Each resource is one that its own service lists. */
export async function listClusters(cloud: IbmCloud): Promise<ClusterSummary[]> {
  // The tagging service does not lag as search does, and names stand in for tags that never arrived.
  const [tags, serviceIds] = await Promise.all([cloud.tags.inUse(), cloud.iam.serviceIds()]);
  const suffixes = operators.map(ownNames('').serviceId);
  const named = serviceIds.flatMap(({ name }) =>
    suffixes.filter((suffix) => name.endsWith(suffix)).map((suffix) => name.slice(0, -suffix.length)),
  );
  return summarizeClusters([...ownersIn(tags), ...named], (infraId) => powerVsKinds(cloud, { infraId }));
}
