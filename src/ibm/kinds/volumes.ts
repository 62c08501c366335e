import { holders } from '../../engine/kinds.js';
import type { Look } from '../../engine/look.js';
import type { Cluster } from './ownership.js';
import type { Content } from './power-contents.js';
import { isAnothers, isOurs, type Judged } from './row.js';

const claimName = /^pvc-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
/** Search may not yet show the tag that a stopped run gave a volume, so the last to change are asked directly. */
const mostSuspects = 25;

/** No name ties a volume to a cluster: its machine does, or a workspace that the cluster has to itself. */
export async function judgeVolumes(
  cluster: Cluster,
  look: Look,
  volumes: Content<'volumes'>[],
  machines: Judged<Content<'machines'>>[],
  workspaceIsOursAlone: boolean,
): Promise<Judged[]> {
  const all = volumes.map((volume) => {
    const users = machines.filter((machine) => volume.item.pvmInstanceIDs.includes(machine.item.pvmInstanceID));
    return { ...volume, users, loose: users.length === 0 && claimName.test(volume.name) };
  });
  const suspects = all
    .filter((volume) => volume.loose)
    .toSorted((a, b) => (b.item.lastUpdateDate ?? '').localeCompare(a.item.lastUpdateDate ?? ''))
    .slice(0, mostSuspects);

  // A boot volume goes with its machine, even with a DHCP server's that the workspace does not list.
  const separate = all.filter(
    ({ item, health }) => !item.bootable || (item.pvmInstanceIDs.length === 0 && health !== 'deleting'),
  );
  const candidates = separate.map((volume) => {
    const { users, loose } = volume;
    const machine = users.every(isOurs) ? users[0] : undefined;
    const alone = loose && workspaceIsOursAlone ? "it is a claim's volume in the cluster's own workspace" : undefined;
    return {
      ...volume,
      stage: machine?.stage ?? volume.stage,
      proof: machine ? `it is attached to ${machine.name}` : alone,
      suspect: suspects.includes(volume),
      after: users.flatMap((user) => user.role ?? []),
    };
  });

  return (await cluster.judge(look, candidates)).map((volume) => {
    const others = holders(volume.users.filter(isAnothers));
    if (volume.verdict !== 'foreign') return { ...volume, heldBy: others };
    if (volume.loose) return { ...volume, verdict: 'kept', reason: 'it is detached, so nothing shows whose it is' };
    return volume.users.some(isOurs) ? { ...volume, verdict: 'kept', reason: `it is shared with ${others}` } : volume;
  });
}
