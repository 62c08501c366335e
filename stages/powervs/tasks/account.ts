import { findBorrowed } from '../../../src/ibm/borrowed.js';
import { findPrivateVpc } from '../../../src/ibm/private-vpc.js';
import { type Session, task } from '../declare.js';
import type { Values } from '../values.js';

export const resourceGroup = task({
  name: 'resource-group',
  description: 'Look up the resource group',
  always: true,
  inputs: [],
  outputs: ['resource_group_id'],
  run: async (_, { ibm, config }) => ({
    resource_group_id: await (await ibm()).resources.groupId(config.platform.resourceGroup),
  }),
});

export const borrowed = task({
  name: 'borrowed',
  description: 'Look up the workspace, VPC and transit gateway that install-config.yaml names',
  always: true,
  inputs: ['cluster', 'resource_group_id'],
  outputs: ['borrowed'],
  run: async ({ cluster, resource_group_id }, session) => ({
    borrowed: await lookUpBorrowed(session, cluster.infraId, resource_group_id, cluster.subnetNames),
  }),
});

export async function lookUpBorrowed(
  { config, ibm }: Session,
  infraId: string,
  resourceGroupId: string,
  subnetNames?: string[],
): Promise<Values['borrowed']> {
  const cloud = await ibm();
  const found = await findBorrowed(cloud, { ...config.platform, infraId, resourceGroupId, subnetNames });
  if (config.publish === 'External' || !found.vpc) return found;
  return { ...found, privateVpc: await findPrivateVpc(cloud, config, infraId, found.vpc.subnetIds) };
}
