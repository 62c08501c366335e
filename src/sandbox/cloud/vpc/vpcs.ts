import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { addVpc } from '../../account/builders.js';
import { contains, overlaps } from '../../account/cidr.js';
import { named, vpcId } from '../../account/identity.js';
import type { AddressPrefix, Vpc } from '../../account/model.js';
import { remove, update } from '../../account/operations.js';
import { vpcRegions } from '../../account/regions.js';
import { type App, body, type Call, found, query, refuse, text, withinQuota } from '../http.js';
import { startAndLimit } from '../paging.js';
import {
  defaultsOf,
  groupFor,
  hrefOf,
  list,
  lookUp,
  nameOrRandom,
  referenceTo,
  rename,
  requireFreeName,
  requireUnused,
  resourceGroupField,
  resourceOf,
  resourceView,
  zoneReference,
} from './common.js';
import { groupRemoval } from './security-groups.js';

export const zoneField = z.strictObject({ name: z.string() });

export function zoneIn({ region }: Vpc, { name }: { name: string }): string {
  return vpcRegions.get(region)?.includes(name)
    ? name
    : refuse(400, 'zone_not_found', `${name} is not a zone of ${region}`);
}

function vpcView(c: Call, vpc: Vpc) {
  const { acl, routingTable } = defaultsOf(vpc);
  const group = lookUp(c.var.account.tables.securityGroups, 'security_group', vpc.defaultSecurityGroupId);
  const servers = [{ address: '161.26.0.10' }, { address: '161.26.0.11' }];
  return {
    ...resourceView(c, 'vpc', vpc),
    status: vpc.status,
    classic_access: false,
    cse_source_ips: [],
    default_network_acl: acl,
    default_routing_table: routingTable,
    default_security_group: referenceTo('security_group', group),
    dns: {
      enable_hub: false,
      resolution_binding_count: 0,
      resolver: { type: 'system', configuration: 'default', servers },
    },
    health_reasons: [],
    health_state: 'ok',
    public_address_ranges: [],
  };
}

export function vpcRoutes(app: App, account: Account): void {
  const { tables, operations, faultFile } = account;
  const { vpcs, addressPrefixes, subnets } = tables;
  const vpcOf = (c: Call) => resourceOf(c, vpcs, 'vpc');
  const subnetsIn = (prefix: AddressPrefix) =>
    subnets.where({ vpcId: prefix.vpcId }).filter(({ cidr }) => contains(prefix.cidr, cidr));
  const prefixOf = (c: Call, id: string) =>
    found(addressPrefixes.find({ id, vpcId: vpcOf(c).id }), `Address prefix ${id}`);
  const prefixView = ({ id, region }: Vpc, prefix: AddressPrefix) => ({
    id: prefix.id,
    name: prefix.name,
    cidr: prefix.cidr,
    href: hrefOf(region, `vpcs/${id}/address_prefixes/${prefix.id}`),
    created_at: prefix.createdAt,
    is_default: prefix.isDefault,
    has_subnets: subnetsIn(prefix).length > 0,
    zone: zoneReference(region, prefix.zone),
  });

  app.get('/regions/:region/zones', (c) => {
    const region = c.req.param('region');
    const zones = found(vpcRegions.get(region), `Region ${region}`);
    const parent = { name: region, href: hrefOf(region, `regions/${region}`) };
    return c.json({
      zones: zones.map((zone) => ({ ...zoneReference(region, zone), region: parent, status: 'available' })),
    });
  });

  app.post('/vpcs', async (c) => {
    const asked = await body(c, {
      name: nameOrRandom,
      resource_group: resourceGroupField,
      address_prefix_management: z.enum(['auto', 'manual']).default('auto'),
      classic_access: z.literal(false).optional(),
    });
    const place = { name: asked.name, region: account.vpcRegion, resourceGroupId: groupFor(c, asked) };
    const siblings = vpcs.where({ region: place.region });
    requireFreeName(siblings, place.name);
    withinQuota(siblings.length, 10, 'VPCs per region');
    const vpc = addVpc(tables, place, 'pending', asked.address_prefix_management);
    const status = faultFile.fails('ibm_is_vpc', vpc.name) ? 'failed' : 'available';
    operations.schedule(vpc, ['vpc.create', update('vpcs', vpc.id, { status })]);
    return c.json(vpcView(c, vpc), 201);
  });
  app.get('/vpcs', (c) => {
    const asked = query(c, { 'resource_group.id': text, ...startAndLimit });
    return list(
      c,
      'vpcs',
      vpcs.where({ resourceGroupId: asked['resource_group.id'] }),
      (vpc) => vpcView(c, vpc),
      asked,
    );
  });
  app.get('/vpcs/:id', (c) => c.json(vpcView(c, vpcOf(c))));
  app.patch('/vpcs/:id', async (c) => c.json(vpcView(c, await rename(c, vpcs, 'vpc', 'region'))));
  app.delete('/vpcs/:id', (c) => {
    const vpc = vpcOf(c);
    const inVpc = { vpcId: vpc.id };
    requireUnused('vpc', vpc.name, [
      ...subnets.where(inVpc),
      ...tables.publicGateways.where(inVpc),
      ...tables.endpointGateways.where(inVpc),
      ...tables.connections.where({ networkCrn: vpc.crn }),
    ]);
    if (vpc.status !== 'deleting') {
      vpcs.update(vpc.id, { status: 'deleting' });
      operations.schedule(vpc, [
        'vpc.delete',
        remove('vpcs', vpc.id),
        ...addressPrefixes.where(inVpc).map(({ id }) => remove('addressPrefixes', id)),
        ...tables.securityGroups.where(inVpc).flatMap(({ id }) => groupRemoval(tables, id)),
      ]);
    }
    return c.body(null, 204);
  });
  app.get('/vpcs/:id/dns_resolution_bindings', (c) => {
    vpcOf(c);
    return list(c, 'dns_resolution_bindings', [], (binding) => binding, query(c, startAndLimit));
  });

  const prefixes = '/vpcs/:id/address_prefixes';
  app.post(prefixes, async (c) => {
    const { name, cidr, zone } = await body(c, {
      name: nameOrRandom,
      cidr: z.cidrv4(),
      zone: zoneField,
      is_default: z.literal(false).optional(),
    });
    const vpc = vpcOf(c);
    const siblings = addressPrefixes.where({ vpcId: vpc.id });
    requireFreeName(siblings, name);
    withinQuota(siblings.length, 25, 'address prefixes per VPC');
    if (siblings.some((other) => overlaps(other.cidr, cidr)))
      refuse(409, 'address_prefix_conflict', `${cidr} overlaps another prefix`);
    const prefix = addressPrefixes.put({
      ...named(name, vpcId()),
      vpcId: vpc.id,
      zone: zoneIn(vpc, zone),
      cidr,
      isDefault: false,
    });
    return c.json(prefixView(vpc, prefix), 201);
  });
  app.get(prefixes, (c) => {
    const vpc = vpcOf(c);
    return list(
      c,
      'address_prefixes',
      addressPrefixes.where({ vpcId: vpc.id }),
      (row) => prefixView(vpc, row),
      query(c, startAndLimit),
    );
  });
  app.get(`${prefixes}/:prefix`, (c) => c.json(prefixView(vpcOf(c), prefixOf(c, c.req.param('prefix')))));
  app.delete(`${prefixes}/:prefix`, (c) => {
    const prefix = prefixOf(c, c.req.param('prefix'));
    requireUnused('address_prefix', prefix.name, subnetsIn(prefix));
    addressPrefixes.delete(prefix.id);
    return c.body(null, 204);
  });
}
