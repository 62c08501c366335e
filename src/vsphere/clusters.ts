import { type ClusterSummary, summarizeClusters } from '../engine/clusters.js';
import { vsphereKinds } from './kinds/index.js';
import { ownNames } from './names.js';
import type { Vcenter } from './vcenter.js';

/** The clusters that this installer built. Each has a category, which is made first and goes last. */
export async function listClusters(vcenter: Vcenter): Promise<ClusterSummary[]> {
  const prefix = ownNames('').category;
  const names = (await vcenter.tags.categories()).map(({ name }) => name).filter((name) => name.startsWith(prefix));
  return summarizeClusters(
    names.map((name) => name.slice(prefix.length)),
    (infraId) => vsphereKinds(vcenter, { infraId }),
  );
}
