import * as z from 'zod';
import { named, vpcId } from '../../account/identity.js';
import type { Rule, SecurityGroup } from '../../account/model.js';
import type { Tables } from '../../account/operations.js';
import { reference, refuse, withinQuota } from '../http.js';
import { hrefOf, lookUp, nameOrRandom, referenceTo, requireFreeName } from './common.js';

export const port = z.int().min(1).max(65535);
const addresses = [z.strictObject({ address: z.ipv4() }), z.strictObject({ cidr_block: z.cidrv4() })] as const;
const anywhere = { cidr_block: '0.0.0.0/0' };

export const ruleSchema = z.strictObject({
  name: nameOrRandom,
  direction: z.enum(['inbound', 'outbound']),
  ip_version: z.literal('ipv4').optional(),
  protocol: z.enum(['any', 'icmp_tcp_udp', 'tcp', 'udp', 'icmp']),
  port_min: port.optional(),
  port_max: port.optional(),
  type: z.int().min(0).max(254).optional(),
  code: z.int().min(0).max(255).optional(),
  remote: z.union([...addresses, reference]).default(anywhere),
  local: z.union(addresses).default(anywhere),
});
type AskedRule = z.output<typeof ruleSchema>;

const invalid = (problem: string) => refuse(400, 'bad_field', problem);
const peerOf = (peer: Record<string, string>): string => Object.values(peer).join();
const effectOf = (rule: Rule): string =>
  JSON.stringify([
    rule.direction,
    rule.protocol,
    rule.portMin,
    rule.portMax,
    rule.type,
    rule.code,
    rule.remote,
    rule.local,
  ]);

function portsOf({ protocol, port_min, port_max }: AskedRule): Pick<Rule, 'portMin' | 'portMax'> {
  const hasPorts = protocol === 'tcp' || protocol === 'udp';
  if (port_min === undefined && port_max === undefined) return hasPorts ? { portMin: 1, portMax: 65535 } : {};
  if (!hasPorts) return invalid(`A rule for ${protocol} takes no ports`);
  if (!port_min || !port_max || port_min > port_max)
    return invalid('port_min and port_max must be given together, in order');
  return { portMin: port_min, portMax: port_max };
}

/** A rule that fits beside the group's others. It is not stored yet. */
export function checkedRule(tables: Tables, group: SecurityGroup, others: readonly Rule[], asked: AskedRule): Rule {
  const { name, direction, protocol, type, code, remote } = asked;
  if (protocol !== 'icmp' && (type ?? code) !== undefined) invalid(`A rule for ${protocol} takes no type or code`);
  if ('id' in remote && lookUp(tables.securityGroups, 'security_group', remote.id).vpcId !== group.vpcId) {
    invalid('The remote security group is in another VPC');
  }
  const peers = { remote: peerOf(remote), local: peerOf(asked.local) };
  const rule = {
    ...named(name, vpcId()),
    groupId: group.id,
    direction,
    protocol,
    type,
    code,
    ...portsOf(asked),
    ...peers,
  };
  requireFreeName(others, name);
  withinQuota(others.length, 250, 'rules per security group');
  const twin = others.find((other) => effectOf(other) === effectOf(rule));
  return twin ? refuse(409, 'security_group_rule_duplicate', `Rule ${twin.name} is the same`) : rule;
}

export function ruleView({ securityGroups }: Tables, group: SecurityGroup, rule: Rule) {
  const peerView = (peer: string) => {
    const other = securityGroups.get(peer);
    if (other) return referenceTo('security_group', other);
    return peer.includes('/') ? { cidr_block: peer } : { address: peer };
  };
  return {
    id: rule.id,
    name: rule.name,
    href: hrefOf(group.region, `security_groups/${group.id}/rules/${rule.id}`),
    resource_type: 'security_group_rule',
    direction: rule.direction,
    ip_version: 'ipv4',
    protocol: rule.protocol,
    port_min: rule.portMin,
    port_max: rule.portMax,
    type: rule.type,
    code: rule.code,
    remote: peerView(rule.remote),
    local: peerView(rule.local),
  };
}
