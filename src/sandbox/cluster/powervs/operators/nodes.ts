import type { Outcome } from '../../operators.js';
import { type OperatorName, operatorSecrets } from '../blueprint.js';
import { type Context, configuredWorkspace, login } from './task.js';

/** Until the cloud controller manager has done this, nothing is scheduled on a node. */
export async function initialiseNodes(context: Context): Outcome {
  for (const operator of Object.keys(operatorSecrets) as OperatorName[]) {
    if (!context.cluster.blueprint.absent.includes(operator)) await login(context, operator);
  }
  const workspace = await configuredWorkspace(await login(context, 'cloud-controller-manager'), context.cluster);
  const { pvmInstances } = await workspace.call<{ pvmInstances: { serverName: string }[] }>('pvm-instances');
  for (const { name } of context.simulation.nodes(context.cluster)) {
    const count = pvmInstances.filter(({ serverName }) => serverName === name).length;
    if (count !== 1) throw new Error(`workspace ${workspace.name} has ${count} instances named ${name}`);
  }
  return undefined;
}
