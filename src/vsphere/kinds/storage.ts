import { type Finding, type Kind, sweptKind } from '../../engine/kinds.js';
import { clusterNames } from '../names.js';
import type { Holdings } from './holdings.js';
import { kinds, nodeRole, removal } from './row.js';

/** What the running cluster's storage driver makes. */
export function storageRows(holdings: Holdings): Kind[] {
  const { storage } = holdings.vcenter;
  const { infraId } = holdings.scope;
  return [
    sweptKind(kinds.volume, async (look) => {
      const [volumes, judgement] = await Promise.all([storage.volumesOf(infraId), holdings.byName(look, 'cluster')]);
      return volumes.map((volume): Finding => {
        const other = volume.clusterIds.find((id) => id !== infraId);
        return {
          ...{ kind: kinds.volume, id: volume.id, name: volume.name, health: 'ready', after: [nodeRole] },
          ...judgement,
          ...(judgement.verdict === 'ours' && { reason: 'this cluster made it' }),
          ...(other && { verdict: 'kept', reason: `the cluster ${other} uses it too` }),
          remove: removal(() => storage.deleteVolume(volume)),
        };
      });
    }),
    sweptKind(kinds.policy, async (look) => {
      const [all, judgement] = await Promise.all([
        look.once('storage policies', storage.policies),
        holdings.byName(look, 'cluster'),
      ]);
      return all
        .filter(({ name }) => name === clusterNames(infraId).storagePolicy)
        .map((policy) => ({
          ...{ kind: kinds.policy, health: 'ready' as const, ...policy, ...judgement },
          after: [nodeRole, kinds.volume],
          remove: removal(() => storage.deletePolicy(policy)),
        }));
    }),
  ];
}
