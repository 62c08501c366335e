import type { Outcome } from '../../operators.js';
import { type Context, configuredWorkspace, login } from './task.js';

interface Volume {
  volumeID: string;
  name: string;
  pvmInstanceIDs?: string[];
}

/** Two claims, as workloads would make them: one in use on a node and one not. No name ties them to the cluster. */
export async function provisionVolumes(context: Context): Outcome {
  const { simulation, cluster } = context;
  const workspace = await configuredWorkspace(await login(context, 'storage'), cluster);
  const { volumes } = await workspace.call<{ volumes: Volume[] }>('volumes');
  const provision = async (uid: string): Promise<Volume> =>
    volumes.find(({ name }) => name === `pvc-${uid}`) ??
    workspace.call<Volume>('volumes', { body: { name: `pvc-${uid}`, size: 20, diskType: 'tier1', shareable: false } });

  await provision(cluster.volumeUids.detached);
  const volume = await provision(cluster.volumeUids.attached);
  if (volume.pvmInstanceIDs?.length) return undefined;
  const node = simulation.nodes(cluster).at(-1);
  if (!node) return 'there is no node to attach a volume to';
  await workspace.call(`pvm-instances/${node.id}/volumes/${volume.volumeID}`, { method: 'POST' });
  return undefined;
}
