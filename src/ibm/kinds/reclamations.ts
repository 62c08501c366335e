import { sweptKind } from '../../engine/kinds.js';
import type { Look } from '../../engine/look.js';
import { InstallerError } from '../../errors.js';
import type { Account } from './account.js';
import { describeInstance } from './instances.js';
import type { Cluster } from './ownership.js';
import { findings, isOurs, type Judged, type Row } from './row.js';

const kind = 'reclamation';

/** Deleted object storage waits a week before IBM removes its data and frees its buckets' names, unless it is purged. */
export function reclamationRow(cluster: Cluster, account: Account): Row {
  const { resources } = cluster.cloud;
  const service = 'cloud-object-storage';

  async function find(look: Look) {
    // An instance loses its tags as it is deleted, so what was seen earlier counts.
    const seen = await look.lasting(cluster.key('storage'), async () => new Set<string>());
    const live = (await account.storage(look)).map((each) => describeInstance(cluster, each));
    for (const { id } of (await cluster.judge(look, live)).filter(isOurs)) seen.add(id);

    // The cloud's refusal, or nothing once it has accepted.
    const answers = await look.lasting(cluster.key('purges'), async () => new Map<string, string | undefined>());
    const waiting = (await look.once('deleted storage', () => resources.awaitingReclamation(service))).map((each) => ({
      ...describeInstance(cluster, each),
      kind,
      crn: undefined,
      after: [],
      proof: seen.has(each.crn) ? 'it is the deleted storage of this cluster' : undefined,
      // The instance itself is gone, so a purge that fails is worth a word but not a failure.
      delete: () =>
        resources.purge(each.guid).then(
          () => void answers.set(each.crn, undefined),
          (error) =>
            error instanceof InstallerError ? void answers.set(each.crn, error.message) : Promise.reject(error),
        ),
    }));
    return findings(
      (await cluster.judge(look, waiting)).filter(isOurs).flatMap((each): Judged[] => {
        if (!answers.has(each.id)) return [each];
        const refusal = answers.get(each.id);
        return refusal
          ? [{ ...each, verdict: 'kept', reason: `it is deleted, and expires by itself. ${refusal}` }]
          : [];
      }),
    );
  }

  return sweptKind(kind, find);
}
