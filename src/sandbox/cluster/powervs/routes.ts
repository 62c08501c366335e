import { addressAt, contains } from '../../account/cidr.js';
import type { Balancer, DnsRecord, Network, Rule } from '../../account/model.js';
import type { Tables } from '../../account/operations.js';
import { namedClients, outsideAddress } from '../services.js';
import { Unreachable } from '../state.js';

/** Where a connection comes from: a machine in a workspace, a host in a VPC or linked to one, or else the internet. */
export interface Source {
  address: string;
  workspaceId?: string;
  vpcId?: string;
}

export const internet: Source = { address: outsideAddress };

/** Where the machines' SNAT puts them. No API tells this address. */
const translated = '198.51.100.77';

const longestAliasChain = 8;

/** The hosts that a cluster's users have: on the internet or, for a private cluster, in its VPC. */
export function clientsOf(tables: Tables, host: string): [Source, ...Source[]] {
  const balancer = tables.dnsRecords
    .all()
    .filter((record) => serves(record, host))
    .map(({ content }) => tables.balancers.find({ hostname: content }))
    .find(Boolean);
  const subnet = balancer && !balancer.isPublic ? tables.subnets.find({ vpcId: balancer.vpcId }) : undefined;
  const isPrivate = subnet && !recordsFor(tables, undefined).some((record) => serves(record, host));
  const usual = isPrivate ? { address: addressAt(subnet.cidr, 100), vpcId: subnet.vpcId } : internet;
  return [usual, ...namedClients(tables).map((address) => ({ ...usual, address }))];
}

const serves = ({ name }: DnsRecord, host: string): boolean => name === host || name === host.replace(/^[^.]+/, '*');

export const networkOf = (tables: Tables, { workspaceId, address }: Source): Network | undefined =>
  workspaceId ? tables.networks.where({ workspaceId }).find(({ cidr }) => contains(cidr, `${address}/32`)) : undefined;

/** The VPC that answers a source's DNS queries, if one does. A machine asks the server that DHCP gave it. */
export function resolverVpcOf(tables: Tables, source: Source): string | undefined {
  if (!source.workspaceId) return source.vpcId;
  const [server] = networkOf(tables, source)?.dnsServers ?? [];
  if (server?.startsWith('127.'))
    throw new Unreachable(`DHCP gave it the DNS server ${server}, which resolves nothing`);
  if (!server?.startsWith('10.')) return undefined;
  const resolver = tables.resolvers
    .where({ enabled: true })
    .filter(({ vpcId }) => workspacesBehind(tables, vpcId).includes(source.workspaceId ?? ''))
    .find(({ locations }) => locations.some(({ address, enabled }) => enabled && address === server));
  if (resolver) return resolver.vpcId;
  throw new Unreachable(`the DNS server ${server} is no enabled resolver that a transit gateway leads to`);
}

/** A private zone answers only the VPCs that it permits, and hides a public zone of its name from them. */
function recordsFor(tables: Tables, vpcId: string | undefined): DnsRecord[] {
  const zones = tables.dnsZones.all();
  const permitting = zones.filter(
    ({ id: zoneId }) => vpcId && tables.permittedNetworks.find({ zoneId, vpcId, state: 'ACTIVE' }),
  );
  const published = zones
    .filter(({ instanceId }) => tables.instances.get(instanceId)?.service === 'internet-svcs')
    .filter(({ name }) => !permitting.some((zone) => zone.name === name));
  return [...permitting, ...published].flatMap(({ id: zoneId }) => tables.dnsRecords.where({ zoneId }));
}

/** Follows the account's DNS records to a balancer. */
function resolve(tables: Tables, source: Source, host: string): Balancer {
  const records = recordsFor(tables, resolverVpcOf(tables, source));
  let name = host.toLowerCase();
  const itself = tables.balancers.find({ hostname: name });
  if (itself) return itself;
  for (let hops = 0; hops < longestAliasChain; hops++) {
    const record = records.find((each) => each.name === name) ?? records.find((each) => serves(each, name));
    if (!record) break;
    name = record.content.replace(/\.$/, '');
    const balancer = tables.balancers.find({ hostname: name });
    if (balancer) return balancer;
  }
  throw new Unreachable(
    name === host ? `${host} has no DNS record` : `${host} points at ${name}, which is no balancer`,
  );
}

/** The workspaces that share a transit gateway with the VPC, both connections being attached. */
export function workspacesBehind(tables: Tables, vpcId: string): string[] {
  const attached = tables.connections.where({ status: 'attached' });
  const vpcCrn = tables.vpcs.get(vpcId)?.crn;
  const gateways = attached.filter(({ networkCrn }) => networkCrn === vpcCrn).map(({ gatewayId }) => gatewayId);
  return attached
    .filter(({ gatewayId }) => gateways.includes(gatewayId))
    .flatMap(({ networkCrn }) => tables.instances.find({ crn: networkCrn })?.id ?? []);
}

function matches(rule: Rule, address: string, port: number): boolean {
  const ports = rule.protocol === 'tcp' && (rule.portMin ?? 1) <= port && port <= (rule.portMax ?? 65535);
  // A remote that is a security group never holds a Power machine or the internet.
  const remote = rule.remote.includes('/') ? contains(rule.remote, `${address}/32`) : rule.remote === address;
  return remote && (ports || rule.protocol === 'any' || rule.protocol === 'icmp_tcp_udp');
}

export function allows(
  tables: Tables,
  target: Pick<Balancer, 'securityGroupIds'>,
  direction: Rule['direction'],
  address: string,
  port: number,
): boolean {
  return target.securityGroupIds.some((groupId) =>
    tables.rules.where({ groupId, direction }).some((rule) => matches(rule, address, port)),
  );
}

/** The ID of the pool that a connection arrives at. */
export function poolAt(tables: Tables, source: Source, host: string, port: number): string {
  const balancer = resolve(tables, source, host);
  const stop = (reason: string) => new Unreachable(`balancer ${balancer.name} ${reason}`);
  if (!['active', 'update_pending'].includes(balancer.status)) throw stop(`is ${balancer.status}`);
  // A machine that calls a public balancer leaves through SNAT and comes back from the internet.
  const { workspaceId } = source;
  const address = balancer.isPublic && workspaceId ? translated : source.address;
  if (!balancer.isPublic && source.vpcId !== balancer.vpcId) {
    if (!workspaceId) throw stop('is private');
    if (!workspacesBehind(tables, balancer.vpcId).includes(workspaceId)) {
      throw stop('is out of reach: no transit gateway has both its VPC and the workspace attached');
    }
  }
  if (!allows(tables, balancer, 'inbound', address, port)) {
    throw stop(
      `has no security group rule that admits ${balancer.isPublic ? 'the internet' : address} on port ${port}${balancer.isPublic ? ` from ${address}` : ''}`,
    );
  }
  const listener = tables.listeners.find({ balancerId: balancer.id, port });
  if (!listener || listener.status === 'create_pending') throw stop(`has no listener on port ${port}`);
  if (listener.protocol !== 'tcp') throw stop(`must pass TCP through on port ${port}, not ${listener.protocol}`);
  if (!listener.defaultPoolId) throw stop(`has no default pool on port ${port}`);
  return listener.defaultPoolId;
}
