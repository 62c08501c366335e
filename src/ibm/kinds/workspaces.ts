import pLimit from 'p-limit';
import type { Look } from '../../engine/look.js';
import type { Instance } from '../api/resources.js';
import { parseCrn } from '../crn.js';
import { type Account, emptyIfShut } from './account.js';
import { describeInstance } from './instances.js';
import type { Cluster } from './ownership.js';
import { isOurs } from './row.js';

/** A workspace in which the cluster has, or had, something. */
export interface Home {
  workspace: Instance;
  ours: boolean;
}

/**
 * The workspaces to look in. If neither the scope, a name nor a search hit shows where the cluster is, then it has
 * borrowed one or is gone, and each workspace is asked once for what bears our names.
 */
export function findHomes(
  cluster: Cluster,
  account: Account,
  look: Look,
  namesakesIn: (workspace: Instance) => Promise<unknown[]>,
): Promise<Home[]> {
  const { scope } = cluster;
  return look.once(cluster.key('homes'), async () => {
    const [instances, leads] = await Promise.all([account.instances(look, 'power-iaas'), cluster.leads(look)]);
    const all = await cluster.judge(
      look,
      instances.map((each) => describeInstance(cluster, each)),
    );
    const hinted = new Set([...leads].map(parseCrn).flatMap((crn) => (crn.type ? crn.instance : [])));
    for (const id of scope.stateIds ?? []) if (id.includes('/')) hinted.add(id.slice(0, id.indexOf('/')));
    const evident = all.filter(
      (each) =>
        each.borrowed || each.external || isOurs(each) || each.verdict === 'doubtful' || hinted.has(each.instance.guid),
    );

    const guids = await look.lasting(cluster.key('workspaces'), async () => {
      if (evident.length > 0 || scope.facts) return evident.map((each) => each.instance.guid);
      const possible = all.filter(
        (each) => each.verdict === 'foreign' && !each.misplaced && each.instance.state === 'active',
      );
      const limit = pLimit(4);
      const holding = await Promise.all(
        possible.map((each) => limit(() => namesakesIn(each.instance).catch(emptyIfShut))),
      );
      return possible.filter((_, index) => holding[index]?.length).map((each) => each.instance.guid);
    });
    return all
      .filter((each) => evident.includes(each) || guids.includes(each.instance.guid))
      .map((each) => ({ workspace: each.instance, ours: isOurs(each) }));
  });
}
