import { regionNamed } from '../../config/powervs/regions.js';
import { type Problem, problemFrom, refusal } from '../../preflight.js';
import { type Borrowing, findBorrowed } from '../borrowed.js';
import type { Check, Context } from './check.js';

/** Each is looked up alone, so that one mistake does not hide the next. */
export const checkBorrowed: Check = async (context) => {
  const { cloud, config, infraId, groupId } = context;
  const { zone, vpcRegion, workspaceGuid, vpcName, vpcSubnets, transitGateway } = config.platform;
  const find = (part: Partial<Borrowing>) =>
    findBorrowed(cloud, { infraId, zone, vpcRegion, resourceGroupId: '', vpcSubnets: [], ...part });
  const lookUps = [
    groupId().then(async (resourceGroupId) => void (await find({ workspaceGuid, resourceGroupId }))),
    find({ vpcName, vpcSubnets }).then(() => undefined),
    find({ transitGateway }).then(({ gateway }) => gateway && checkReach(context, gateway.id)),
  ];
  const problems = await Promise.all(lookUps.map((lookUp) => lookUp.catch((error) => problemFrom('borrowed', error))));
  return problems.flatMap((each) => each ?? []);
};

async function checkReach({ cloud, config }: Context, gatewayId: string): Promise<Problem[]> {
  const { region: powerRegion, vpcRegion } = config.platform;
  const gateway = await cloud.transit.gateways.get(gatewayId);
  if (!gateway?.location || gateway.global) return [];
  const far = [vpcRegion, regionNamed(powerRegion)?.vpcRegion].find((region) => region && region !== gateway.location);
  const problem = `${gateway.name} routes only within ${gateway.location}, and the cluster is in ${far}`;
  return far ? [refusal('platform.powervs.tgName', `${problem}. Name another, or turn on its global routing`)] : [];
}
