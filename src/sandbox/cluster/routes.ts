import { contains } from '../account/cidr.js';
import type { Balancer, Rule } from '../account/model.js';
import type { Tables } from '../account/operations.js';

/** A connection cannot be made. The message says where it stops. */
export class Unreachable extends Error {}

/** Where a connection comes from: a machine in a workspace, or else the internet. */
export interface Source {
  address: string;
  workspaceId?: string;
}

/** An address from a block that is reserved for documentation. */
export const internet: Source = { address: '203.0.113.10' };

const longestAliasChain = 8;

/** Follows the account's DNS records to a balancer. */
export function resolve(tables: Tables, host: string): Balancer {
  let name = host.toLowerCase();
  for (let hops = 0; hops < longestAliasChain; hops++) {
    const record = tables.dnsRecords.find({ name }) ?? tables.dnsRecords.find({ name: name.replace(/^[^.]+/, '*') });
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
  balancer: Balancer,
  direction: Rule['direction'],
  address: string,
  port: number,
): boolean {
  return balancer.securityGroupIds.some((groupId) =>
    tables.rules.where({ groupId, direction }).some((rule) => matches(rule, address, port)),
  );
}

/** The ID of the pool that a connection arrives at. */
export function poolAt(tables: Tables, source: Source, host: string, port: number): string {
  const balancer = resolve(tables, host);
  const stop = (reason: string) => new Unreachable(`balancer ${balancer.name} ${reason}`);
  if (!['active', 'update_pending'].includes(balancer.status)) throw stop(`is ${balancer.status}`);
  // A machine that calls a public balancer leaves through SNAT and comes back from the internet.
  const { address, workspaceId } = balancer.isPublic ? internet : source;
  if (!balancer.isPublic) {
    if (!workspaceId) throw stop('is private');
    if (!workspacesBehind(tables, balancer.vpcId).includes(workspaceId)) {
      throw stop('is out of reach: no transit gateway has both its VPC and the workspace attached');
    }
  }
  if (!allows(tables, balancer, 'inbound', address, port)) {
    throw stop(`has no security group rule that admits ${workspaceId ? address : 'the internet'} on port ${port}`);
  }
  const listener = tables.listeners.find({ balancerId: balancer.id, port });
  if (!listener || listener.status === 'create_pending') throw stop(`has no listener on port ${port}`);
  if (listener.protocol !== 'tcp') throw stop(`must pass TCP through on port ${port}, not ${listener.protocol}`);
  if (!listener.defaultPoolId) throw stop(`has no default pool on port ${port}`);
  return listener.defaultPoolId;
}
