import type { PowerVsConfig } from '../config/types.js';
import { ExitCode, InstallerError } from '../errors.js';
import type { Subnet, Vpc } from './api/vpc.js';
import { admits, ingressPorts } from './borrowed.js';
import type { IbmCloud } from './cloud.js';
import { gatewayTargets } from './endpoints.js';
import { ownNames } from './names.js';

export interface VpcPlace {
  vpc: Vpc;
  subnets: Subnet[];
}

/** What an Internal cluster's VPC has without us. As with all that is borrowed, our own additions do not count. */
export interface PrivateVpc {
  /** Where the default group already admits the ingress ports from. */
  admitted: { port: number; source: string }[];
  /** The hosts that have an endpoint gateway. */
  gatewayHosts: string[];
  /** An endpoint gateway has at most one address in each zone. */
  gatewaySubnetIds: string[];
}

/** The private ranges, where the users of an Internal cluster are. Its machines may be elsewhere. */
export const privateRanges = ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16'];

export async function vpcPlace(cloud: IbmCloud, { platform }: PowerVsConfig): Promise<VpcPlace> {
  const { vpcs, subnets } = cloud.vpc(platform.vpcRegion);
  const [allVpcs, allSubnets] = await Promise.all([vpcs.list(), subnets.list()]);
  const vpc = allVpcs.find(({ id, name }) => id === platform.vpcName || name === platform.vpcName);
  if (vpc) return { vpc, subnets: allSubnets.filter((subnet) => subnet.vpc.id === vpc.id) };
  throw new InstallerError(ExitCode.config, `There is no VPC "${platform.vpcName}" in ${platform.vpcRegion}.`);
}

/** The oldest subnet of each zone, so that a later one changes nothing. */
export function onePerZone(subnets: Subnet[]): Subnet[] {
  const oldestFirst = subnets.toSorted((a, b) => `${a.created_at}${a.id}`.localeCompare(`${b.created_at}${b.id}`));
  return oldestFirst
    .filter((subnet) => subnet === oldestFirst.find(({ zone }) => zone.name === subnet.zone.name))
    .sort((a, b) => a.zone.name.localeCompare(b.zone.name));
}

export async function findPrivateVpc(
  cloud: IbmCloud,
  config: PowerVsConfig,
  infraId: string,
  subnetIds: string[],
): Promise<PrivateVpc> {
  const names = ownNames(infraId);
  const client = cloud.vpc(config.platform.vpcRegion);
  const { vpc, subnets } = await vpcPlace(cloud, config);
  const [rules, gateways] = await Promise.all([
    client.rules(vpc.default_security_group.id).list(),
    client.endpointGateways.list(),
  ]);
  const others = gateways.filter((each) => each.vpc.id === vpc.id && !names.isEndpointGateway(each.name));
  const otherRules = rules.filter(({ name }) => !names.isIngressRule(name));
  return {
    admitted: ingressPorts
      .flatMap((port) => [...privateRanges, config.machineNetwork].map((source) => ({ port, source })))
      .filter(({ port, source }) => otherRules.some((rule) => admits(rule, port, source))),
    gatewayHosts: gatewayTargets(config.platform)
      .filter(({ crn, host }) =>
        others.some((each) => each.target.crn === crn || each.service_endpoints.includes(host)),
      )
      .map(({ host }) => host),
    gatewaySubnetIds: onePerZone(subnets.filter(({ id }) => subnetIds.includes(id))).map(({ id }) => id),
  };
}
