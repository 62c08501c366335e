import { type Problem, refusal, warning } from '../../preflight.js';
import { parseCrn } from '../crn.js';
import { ownNames } from '../names.js';
import type { Check, Context } from './check.js';

/** No API tells an account's quotas. More than the default in use shows that it was raised. */
function room(setting: string, used: number, quota: number, what: string, remedy: string): Problem[] {
  if (used < quota) return [];
  if (used > quota) return [warning(setting, `there are ${used} ${what}. Check that the raised quota allows one more`)];
  const raised = 'If IBM has raised it, pass --skip-check quotas';
  return [refusal(setting, `there are ${used} ${what}, which is the default quota. ${remedy}. ${raised}`)];
}

export const checkQuotas: Check = async (context) => {
  if (!context.applying.includes('network')) return [];
  return (await Promise.all([vpcRoom(context), gatewayRoom(context)])).flat();
};

async function vpcRoom({ cloud, config, facts }: Context): Promise<Problem[]> {
  const { vpcName, vpcRegion } = config.platform;
  if (vpcName) return [];
  const vpcs = (await cloud.vpc(vpcRegion).vpcs.list()).filter(({ crn }) => parseCrn(crn).location === vpcRegion);
  if (vpcs.some(({ name }) => name === facts?.vpcName)) return [];
  return room('platform.powervs.vpcName', vpcs.length, 10, `VPCs in ${vpcRegion}`, 'Name one to use, or delete one');
}

async function gatewayRoom({ cloud, config, infraId, borrowed }: Context): Promise<Problem[]> {
  const setting = 'platform.powervs.tgName';
  const { vpcRegion, transitGateway, vpcName, workspaceGuid } = config.platform;
  const names = ownNames(infraId);
  const { gateway } = transitGateway || (vpcName && workspaceGuid) ? await borrowed() : {};
  if (gateway) {
    const connections = await cloud.transit.connections(gateway.id).list();
    const roomFor = (type: string, ownName: string, quota: number) => {
      const used = connections.filter(({ network_type }) => network_type === type);
      if (used.some(({ name }) => name === ownName)) return [];
      return room(setting, used.length, quota, `${type} connections on the gateway`, 'Name another gateway');
    };
    return [
      ...(gateway.connected.vpc ? [] : roomFor('vpc', names.vpcConnection, 10)),
      ...(gateway.connected.workspace ? [] : roomFor('power_virtual_server', names.workspaceConnection, 5)),
    ];
  }

  const gateways = await cloud.transit.gateways.list();
  if (gateways.some(({ name }) => name === names.gateway)) return [];
  const inRegion = gateways.filter(({ location }) => location === vpcRegion);
  const remedy = 'Name one to use, or delete one';
  return [
    ...room(setting, gateways.length, 10, 'transit gateways in the account', remedy),
    ...room(setting, inRegion.length, 5, `transit gateways in ${vpcRegion}`, remedy),
  ];
}
