import { overlap } from '../../config/networking.js';
import { messageOf } from '../../errors.js';
import { type Problem, refusal, warning } from '../../preflight.js';
import { hasStatus } from '../api/errors.js';
import type { GatewayConnection } from '../api/transit.js';
import { carriesTraffic } from '../borrowed.js';
import { parseCrn } from '../crn.js';
import { dhcpNetworkName } from '../kinds/scope.js';
import { ownNames } from '../names.js';
import type { Check, Context } from './check.js';

const setting = 'networking.machineNetwork';

/** A new VPC gets 10.N.0.0/18, 10.N.64.0/18 and 10.N.128.0/18 (IBM's VPC docs, "Bring your own subnet"). */
const defaultPrefixOctets: Record<string, number> = {
  'us-south': 240,
  'us-east': 241,
  'eu-gb': 242,
  'eu-de': 243,
  'jp-tok': 244,
  'au-syd': 245,
  'jp-osa': 248,
  'ca-tor': 249,
  'br-sao': 250,
  'eu-es': 251,
  'ca-mon': 253,
  'in-che': 254,
};

interface Range {
  cidr: string;
  what: string;
}

/** A transit gateway advertises every network that it joins to all the others. */
export const checkOverlap: Check = async (context) => {
  const { cloud, config, planned } = context;
  if (!planned.includes('network')) return [];
  const { vpc, workspace, gateway } = await context.borrowed();
  const own = [vpc?.crn, workspace?.crn].filter((crn) => crn !== undefined);
  const connections = gateway ? await cloud.transit.connections(gateway.id).list() : [];
  const others = connections.filter((each) => carriesTraffic(each) && !own.includes(each.network_id ?? ''));

  const problems = await Promise.all([
    ...own.map(async (crn) => clashes(context, await rangesOf(context, crn), refusal)),
    ...others.map((connection) => checkConnection(context, connection)),
  ]);
  return [...(vpc ? [] : clashes(context, defaultPrefixes(config.platform.vpcRegion), refusal)), ...problems.flat()];
};

function defaultPrefixes(region: string): Range[] {
  const octet = defaultPrefixOctets[region];
  const what = `a prefix of every new VPC in ${region}`;
  return octet ? [0, 64, 128].map((third) => ({ cidr: `10.${octet}.${third}.0/18`, what })) : [];
}

function clashes({ config: { machineNetwork } }: Context, ranges: Range[], problem: typeof refusal): Problem[] {
  return ranges
    .filter(({ cidr }) => overlap(machineNetwork, cidr))
    .map(({ cidr, what }) => problem(setting, `${machineNetwork} overlaps ${cidr}, ${what}. Choose another range`));
}

async function checkConnection(context: Context, connection: GatewayConnection): Promise<Problem[]> {
  const { name, network_type: type, network_id: crn } = connection;
  const unknown = (why: string) => [warning(setting, `not compared with the gateway's connection ${name}: ${why}`)];
  if (!crn || !['vpc', 'power_virtual_server'].includes(type)) return unknown(`it is of type ${type}`);
  // A filter may keep the range off the gateway.
  const isFiltered = connection.prefix_filters?.length || connection.prefix_filters_default === 'deny';
  try {
    return clashes(context, await rangesOf(context, crn), isFiltered ? warning : refusal);
  } catch (error) {
    if (hasStatus(error, 401, 403, 404)) return unknown(messageOf(error));
    throw error;
  }
}

async function rangesOf({ cloud, infraId }: Context, crn: string): Promise<Range[]> {
  const { service, location, instance, id } = parseCrn(crn);
  if (service === 'is') {
    const prefixes = await cloud.vpc(location).prefixes(id).list();
    return prefixes.map(({ cidr }) => ({ cidr, what: `a prefix of VPC ${id}` }));
  }
  const power = cloud.power({ guid: instance, zone: location });
  const networks = (await power.networks.list()).filter(({ name }) => name !== dhcpNetworkName(ownNames(infraId).dhcp));
  const ranges = await Promise.all(
    networks.map(async ({ networkID, name }) => {
      const cidr = await power.cidrOf(networkID);
      return cidr ? [{ cidr, what: `the network ${name} of workspace ${instance}` }] : [];
    }),
  );
  return ranges.flat();
}
