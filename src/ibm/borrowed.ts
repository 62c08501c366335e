import { ExitCode, InstallerError, listed } from '../errors.js';
import type { Gateway, GatewayConnection } from './api/transit.js';
import type { Rule } from './api/vpc.js';
import type { IbmCloud } from './cloud.js';
import { parseCrn } from './crn.js';
import { ownNames } from './names.js';

export interface Borrowing {
  infraId: string;
  zone: string;
  vpcRegion: string;
  resourceGroupId: string;
  workspaceGuid?: string | undefined;
  /** A name or an ID, like the subnets and the gateway. */
  vpcName?: string | undefined;
  /** None means all of the VPC's. */
  vpcSubnets: readonly string[];
  /** The subnets that the manifests name, once there are any. */
  subnetNames?: readonly string[] | undefined;
  transitGateway?: string | undefined;
}

/** What exists without us. Our own additions do not count, so the answer stays the same once they are made. */
export interface Borrowed {
  workspace?: { guid: string; crn: string };
  vpc?: {
    id: string;
    crn: string;
    defaultGroupId: string;
    subnetIds: string[];
    /** The ingress ports that the default group already admits from anywhere. */
    openPorts: number[];
  };
  gateway?: { id: string; connected: { vpc: boolean; workspace: boolean } };
}

export const ingressPorts = [80, 443];
export const anywhere = '0.0.0.0/0';

export async function findBorrowed(cloud: IbmCloud, wanted: Borrowing): Promise<Borrowed> {
  const [workspace, vpc] = await Promise.all([
    wanted.workspaceGuid ? findWorkspace(cloud, wanted, wanted.workspaceGuid) : undefined,
    wanted.vpcName ? findVpc(cloud, wanted, wanted.vpcName) : undefined,
  ]);
  const gateway = await findGateway(cloud, wanted, vpc?.crn, workspace?.crn);
  return { ...(workspace && { workspace }), ...(vpc && { vpc }), ...(gateway && { gateway }) };
}

function refuse(field: string, problem: string): never {
  throw new InstallerError(ExitCode.config, `platform.powervs.${field}: ${problem}`, {
    next: 'Correct install-config.yaml.',
  });
}

function pick<T extends { id: string; name: string }>(field: string, all: T[], nameOrId: string, what: string): T {
  const byId = all.find((each) => each.id === nameOrId);
  const [first, ...others] = byId ? [byId] : all.filter((each) => each.name === nameOrId);
  if (!first) refuse(field, `there is no ${what} with the name or ID "${nameOrId}"`);
  if (others.length === 0) return first;
  const ids = [first, ...others].map((each) => each.id);
  return refuse(field, listed(`more than one ${what} is named "${nameOrId}". Give one of these IDs:`, ids));
}

async function findWorkspace(cloud: IbmCloud, wanted: Borrowing, guid: string): Promise<Borrowed['workspace']> {
  const field = 'serviceInstanceGUID';
  const found = (await cloud.resources.instance(guid)) ?? refuse(field, `there is no workspace ${guid}`);
  const { service, location } = parseCrn(found.crn);
  if (service !== 'power-iaas') refuse(field, `${found.name} is an instance of ${service}, not a workspace`);
  if (location !== wanted.zone) refuse(field, `workspace ${found.name} is in ${location}, not in ${wanted.zone}`);
  if (found.resource_group_id !== wanted.resourceGroupId) {
    refuse(field, `workspace ${found.name} is not in the resource group that powervsResourceGroup names`);
  }
  if (found.state !== 'active') refuse(field, `workspace ${found.name} is ${found.state}, not active`);
  return { guid: found.guid, crn: found.crn };
}

async function findVpc(cloud: IbmCloud, wanted: Borrowing, nameOrId: string): Promise<Borrowed['vpc']> {
  const client = cloud.vpc(wanted.vpcRegion);
  const vpc = pick('vpcName', await client.vpcs.list(), nameOrId, `VPC in ${wanted.vpcRegion}`);
  const defaultGroupId = vpc.default_security_group.id;
  const [everywhere, rules] = await Promise.all([client.subnets.list(), client.rules(defaultGroupId).list()]);
  const inside = everywhere.filter((subnet) => subnet.vpc.id === vpc.id);
  if (inside.length === 0) refuse('vpcName', `VPC ${vpc.name} has no subnet`);
  const named = wanted.vpcSubnets.map((name) => pick('vpcSubnets', inside, name, `subnet of VPC ${vpc.name}`));
  // A subnet that the VPC gains later must not change the load balancers.
  const expected = inside.filter((subnet) => wanted.subnetNames?.includes(subnet.name) ?? true);
  if (expected.length === 0) {
    refuse(
      'vpcSubnets',
      `the manifests ask for ${wanted.subnetNames?.join(', ')}, and VPC ${vpc.name} has no such subnet`,
    );
  }
  const chosen = (named.length > 0 ? named : expected).toSorted((a, b) => a.name.localeCompare(b.name));
  const subnetIds = [...new Set(chosen.map((subnet) => subnet.id))];
  const { ingressRule } = ownNames(wanted.infraId);
  const openPorts = ingressPorts.filter((port) =>
    rules.some((rule) => rule.name !== ingressRule(port) && admits(rule, port, anywhere)),
  );
  return { id: vpc.id, crn: vpc.crn, defaultGroupId, subnetIds, openPorts };
}

export function admits(rule: Rule, port: number, source: string): boolean {
  const [remote, local] = [rule.remote, rule.local].map((side) => (side ? side.cidr_block : anywhere));
  const fromThere = local === anywhere && (remote === anywhere || remote === source);
  const tcp = ['tcp', 'icmp_tcp_udp', 'any'].includes(rule.protocol);
  const inRange = (rule.port_min ?? 1) <= port && port <= (rule.port_max ?? 65535);
  return rule.direction === 'inbound' && fromThere && tcp && inRange;
}

export const carriesTraffic = ({ status }: GatewayConnection): boolean => status === 'attached' || status === 'pending';

async function findGateway(
  cloud: IbmCloud,
  wanted: Borrowing,
  vpcCrn: string | undefined,
  workspaceCrn: string | undefined,
): Promise<Borrowed['gateway']> {
  const names = ownNames(wanted.infraId);
  async function describe({ id }: Gateway) {
    const connections = (await cloud.transit.connections(id).list()).filter(carriesTraffic);
    const joins = (crn: string | undefined, ourName: string) =>
      crn !== undefined && connections.some((each) => each.network_id === crn && each.name !== ourName);
    const connected = {
      vpc: joins(vpcCrn, names.vpcConnection),
      workspace: joins(workspaceCrn, names.workspaceConnection),
    };
    return { id, connected };
  }

  if (wanted.transitGateway) {
    return describe(pick('tgName', await cloud.transit.gateways.list(), wanted.transitGateway, 'transit gateway'));
  }
  if (!vpcCrn || !workspaceCrn) return undefined;
  const gateways = await cloud.transit.gateways.list();
  // Once we have a gateway, another that appears later must not take its place.
  if (gateways.some((gateway) => gateway.name === names.gateway)) return undefined;
  const oldestFirst = gateways.toSorted((a, b) => `${a.created_at}${a.id}`.localeCompare(`${b.created_at}${b.id}`));
  return (await Promise.all(oldestFirst.map(describe))).find(({ connected }) => connected.vpc && connected.workspace);
}
