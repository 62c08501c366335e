import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { at, recordsOf, textAt, type Values } from '../values.js';
import type { Resource, ResourceType } from './api.js';
import { unless } from './session.js';
import { writeTags } from './tags.js';
import { find, postTaggable, readTaggable, regionOf, remove, removeOnceFree, settled, vpcApi } from './vpc-api.js';

const TAGGABLE = ['name', 'resource_group', 'tags'];

const renameAndRetag = (collection: string): Pick<ResourceType, 'updates' | 'update'> => ({
  updates: ['name', 'tags'],
  async update(resource) {
    await writeTags(resource, 'tags');
    if (resource.changed('name'))
      await vpcApi(resource).patch(`${collection}/${resource.id}`, { name: resource.get('name') });
  },
});

export const vpc: ResourceType = {
  arguments: [...TAGGABLE, 'address_prefix_management'],
  ...renameAndRetag('/vpcs'),
  async create(vpc) {
    await postTaggable(vpc, '/vpcs', { address_prefix_management: vpc.get('address_prefix_management') });
    await settled(vpc, 'create', `/vpcs/${vpc.id}`);
    await writeTags(vpc, 'tags');
  },
  async read(vpc) {
    const found = await readTaggable(vpc, `/vpcs/${vpc.id}`);
    if (!found) return false;
    vpc.copy(found, ['classic_access', 'health_state']);
    for (const part of ['default_network_acl', 'default_routing_table', 'default_security_group']) {
      vpc.copy(found, [], { [part]: `${part}.id`, [`${part}_name`]: `${part}.name`, [`${part}_crn`]: `${part}.crn` });
    }
    const { address_prefixes } = await vpcApi(vpc).get(`/vpcs/${vpc.id}/address_prefixes`);
    const defaults = recordsOf(address_prefixes).filter((prefix) => prefix.is_default);
    const byZone = defaults.map((prefix) => [textAt(prefix, 'zone.name'), textAt(prefix, 'cidr')]);
    vpc.set({ default_address_prefixes: Object.fromEntries(byZone) });
    return true;
  },
  delete: (vpc) => remove(vpc, `/vpcs/${vpc.id}`),
};

export const subnet: ResourceType = {
  arguments: [...TAGGABLE, 'vpc', 'zone', 'ipv4_cidr_block', 'total_ipv4_address_count'],
  ...renameAndRetag('/subnets'),
  async create(subnet) {
    const zone = subnet.text('zone');
    if (!zone.startsWith(`${regionOf(subnet)}-`)) {
      throw new Error(`The zone ${zone} is not in the provider's region "${regionOf(subnet)}"`);
    }
    const size = {
      ipv4_cidr_block: subnet.get('ipv4_cidr_block'),
      total_ipv4_address_count: subnet.get('total_ipv4_address_count'),
    };
    if (!Object.values(size).some(Boolean)) throw new Error(`${Object.keys(size).join(' or ')} needs to be provided`);
    await subnet.session.exclusively(`subnets of ${subnet.text('vpc')} in ${zone}`, async () => {
      await postTaggable(subnet, '/subnets', { ...size, vpc: subnet.reference('vpc'), zone: { name: zone } });
      await settled(subnet, 'create', `/subnets/${subnet.id}`);
      await writeTags(subnet, 'tags');
    });
  },
  async read(subnet) {
    const found = await readTaggable(subnet, `/subnets/${subnet.id}`);
    if (!found) return false;
    subnet.copy(found, ['ip_version', 'ipv4_cidr_block', 'available_ipv4_address_count', 'total_ipv4_address_count'], {
      network_acl: 'network_acl.id',
      public_gateway: 'public_gateway.id',
      routing_table: 'routing_table.id',
      routing_table_crn: 'routing_table.crn',
      vpc: 'vpc.id',
      zone: 'zone.name',
    });
    return true;
  },
  delete: (subnet) => removeOnceFree(subnet, `/subnets/${subnet.id}`),
};

export const securityGroup: ResourceType = {
  arguments: [...TAGGABLE, 'vpc'],
  ...renameAndRetag('/security_groups'),
  async create(group) {
    await postTaggable(group, '/security_groups', { vpc: group.reference('vpc') });
    await writeTags(group, 'tags');
  },
  async read(group) {
    const found = await readTaggable(group, `/security_groups/${group.id}`);
    if (!found) return false;
    const rules = recordsOf(found.rules).map((rule) => ({
      ...rule,
      remote: peer(rule, 'remote'),
      local: peer(rule, 'local'),
    }));
    group.set({ vpc: textAt(found, 'vpc.id'), rules });
    return true;
  },
  async delete(group) {
    const path = `/security_groups/${group.id}`;
    for (const target of recordsOf((await find(group, path))?.targets)) {
      await vpcApi(group).delete(`${path}/targets/${target.id}`).catch(unless(404, 409));
    }
    await removeOnceFree(group, path);
  },
};

const peer = (rule: Values, side: string): string =>
  String(at(rule, `${side}.id`) ?? at(rule, `${side}.address`) ?? at(rule, `${side}.cidr_block`) ?? '');

const groupOf = (rule: Resource): string => rule.id.split('.')[0] || rule.text('group');
const groupPath = (rule: Resource): string => `/security_groups/${groupOf(rule)}`;
const rulePath = (rule: Resource): string => `${groupPath(rule)}/rules/${rule.idParts('group.rule', '.')[1]}`;

async function remoteOf(rule: Resource): Promise<object | undefined> {
  const remote = rule.text('remote');
  if (!remote) return undefined;
  if (isIP(remote)) return { address: remote };
  if (ipaddr.isValidCIDR(remote)) return { cidr_block: remote };
  if (await find(rule, `/security_groups/${encodeURIComponent(remote)}`)) return { id: remote };
  throw new Error(`Invalid remote provided (${remote})`);
}

const RULE_FIELDS = ['name', 'direction', 'ip_version', 'port_min', 'port_max'];

async function ruleBody(rule: Resource): Promise<object> {
  return { ...Object.fromEntries(RULE_FIELDS.map((name) => [name, rule.get(name)])), remote: await remoteOf(rule) };
}

export const securityRule: ResourceType = {
  arguments: [...RULE_FIELDS, 'group', 'protocol', 'remote'],
  updates: [...RULE_FIELDS, 'remote'],
  checkPlan(rule) {
    if (rule.prior && rule.changed('protocol')) throw new Error("A security group rule's protocol cannot be changed");
    if (!['tcp', 'udp'].includes(rule.text('protocol')) && (rule.get('port_min') || rule.get('port_max'))) {
      throw new Error('port_min and port_max are only for the protocols tcp and udp');
    }
  },
  async create(rule) {
    const body = { ...(await ruleBody(rule)), protocol: rule.get('protocol') ?? 'icmp_tcp_udp' };
    const made = await rule.session.exclusively(groupPath(rule), () =>
      vpcApi(rule).post(`${groupPath(rule)}/rules`, body),
    );
    rule.id = `${groupOf(rule)}.${made.id}`;
  },
  async read(rule) {
    const found = await find(rule, rulePath(rule));
    if (!found) return false;
    rule.copy(await vpcApi(rule).get(groupPath(rule)), [], { group: 'id', related_crn: 'crn' });
    rule.copy(found, [...RULE_FIELDS, 'protocol', 'type', 'code'], { rule_id: 'id' });
    rule.set({ remote: peer(found, 'remote'), local: peer(found, 'local') });
    return true;
  },
  async update(rule) {
    const body = await ruleBody(rule);
    await rule.session.exclusively(groupPath(rule), () => vpcApi(rule).patch(rulePath(rule), body));
  },
  delete: (rule) => rule.session.exclusively(groupPath(rule), () => remove(rule, rulePath(rule))),
};
