import { addressAt, freeBlock, sizeOf } from './cidr.js';
import { crn, named, vpcId } from './identity.js';
import type { Gateway, Instance, ReservedAddress, SecurityGroup, Subnet, Vpc } from './model.js';
import type { Tables } from './operations.js';
import { vpcRegions } from './regions.js';

type Place = Pick<Vpc, 'name' | 'region' | 'resourceGroupId'>;

/** The fields that every resource of the VPC service has. */
export function regional(type: string, { name, region, resourceGroupId }: Place, location = region) {
  const id = vpcId();
  return { ...named(name, id), crn: crn('is', location, '', type, id), tags: [], region, resourceGroupId };
}

export function addInstance(
  tables: Tables,
  fields: Pick<Instance, 'name' | 'service' | 'location' | 'resourceGroupId' | 'state'> & Partial<Instance>,
): Instance {
  const base = named(fields.name, fields.id);
  const instanceCrn = crn(fields.service, fields.location, base.id);
  return tables.instances.put({ tags: [], lastOperation: 'create', ...fields, ...base, crn: instanceCrn });
}

export function addSecurityGroup(tables: Tables, vpc: Pick<Vpc, 'id'>, place: Place): SecurityGroup {
  return tables.securityGroups.put({ ...regional('security-group', place), vpcId: vpc.id });
}

/** Each region has its own default prefixes, a /18 per zone. */
const defaultPrefixOctet: Record<string, number> = {
  'us-south': 240,
  'us-east': 241,
  'eu-gb': 242,
  'eu-de': 243,
  'au-syd': 245,
  'jp-osa': 248,
  'ca-tor': 249,
  'br-sao': 250,
  'eu-es': 251,
};

/** A VPC with its default security group and, unless they are managed by hand, its default prefixes. */
export function addVpc(tables: Tables, place: Place, status: Vpc['status'], prefixes: 'auto' | 'manual'): Vpc {
  const base = regional('vpc', place);
  const group = addSecurityGroup(tables, base, { ...place, name: `default-${base.id.slice(-12)}` });
  const rule = { groupId: group.id, protocol: 'icmp_tcp_udp', local: '0.0.0.0/0' } as const;
  tables.rules.put({ ...named('default-outbound', vpcId()), ...rule, direction: 'outbound', remote: '0.0.0.0/0' });
  tables.rules.put({ ...named('default-inbound', vpcId()), ...rule, direction: 'inbound', remote: group.id });
  const zones = prefixes === 'auto' ? (vpcRegions.get(place.region) ?? []) : [];
  for (const [index, zone] of zones.entries()) {
    const cidr = `10.${defaultPrefixOctet[place.region]}.${index * 64}.0/18`;
    tables.addressPrefixes.put({ ...named(`default-${zone}`, vpcId()), vpcId: base.id, zone, cidr, isDefault: true });
  }
  return tables.vpcs.put({ ...base, status, defaultSecurityGroupId: group.id });
}

export function freeSubnetBlock(tables: Tables, vpc: Vpc, zone: string, size: number): string | undefined {
  const taken = tables.subnets.where({ vpcId: vpc.id }).map((subnet) => subnet.cidr);
  const prefixes = tables.addressPrefixes.where({ vpcId: vpc.id, zone });
  return prefixes.map((prefix) => freeBlock(prefix.cidr, size, taken)).find((block) => block !== undefined);
}

export function addSubnet(
  tables: Tables,
  vpc: Vpc,
  fields: Pick<Subnet, 'name' | 'zone' | 'cidr' | 'status' | 'resourceGroupId'>,
): Subnet {
  const base = regional('subnet', { ...fields, region: vpc.region }, fields.zone);
  return tables.subnets.put({ ...base, ...fields, vpcId: vpc.id });
}

/** An address in each subnet. They are taken from the top, as balancers take theirs from the bottom. */
export function reserveAddresses(tables: Tables, subnets: Subnet[]): ReservedAddress[] {
  const taken = [
    ...tables.resolvers.all().flatMap(({ locations }) => locations),
    ...tables.endpointGateways.all().flatMap(({ ips }) => ips),
  ];
  const reserved: ReservedAddress[] = [];
  for (const { id: subnetId, cidr } of subnets) {
    const isTaken = (address: string) =>
      [...taken, ...reserved].some((other) => other.subnetId === subnetId && other.address === address);
    let offset = sizeOf(cidr) - 2;
    while (isTaken(addressAt(cidr, offset))) offset--;
    reserved.push({ subnetId, address: addressAt(cidr, offset) });
  }
  return reserved;
}

export function addGateway(tables: Tables, fields: Place & Pick<Gateway, 'global' | 'status'>): Gateway {
  const base = named(fields.name);
  return tables.gateways.put({
    ...fields,
    ...base,
    crn: crn('transit', fields.region, '', 'gateway', base.id),
    tags: [],
  });
}
