import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { addSubnet, freeSubnetBlock } from '../../account/builders.js';
import { contains, overlaps, sizeOf } from '../../account/cidr.js';
import type { Subnet, Vpc } from '../../account/model.js';
import { remove, update } from '../../account/operations.js';
import { type App, body, type Call, query, reference, refuse, text, withinQuota } from '../http.js';
import { startAndLimit } from '../paging.js';
import {
  defaultsOf,
  groupFor,
  list,
  lookUp,
  nameOrRandom,
  referenceTo,
  rename,
  requireAvailable,
  requireFreeName,
  requireUnused,
  resourceGroupField,
  resourceOf,
  resourceView,
  zoneReference,
} from './common.js';
import { zoneField, zoneIn } from './vpcs.js';

const reservedAddresses = 5;

function view(c: Call, subnet: Subnet) {
  const vpc = lookUp(c.var.account.tables.vpcs, 'vpc', subnet.vpcId);
  const { acl, routingTable } = defaultsOf(vpc);
  const gateway = c.var.account.tables.publicGateways.get(subnet.publicGatewayId ?? '');
  return {
    ...resourceView(c, 'subnet', subnet),
    status: subnet.status,
    ip_version: 'ipv4',
    ipv4_cidr_block: subnet.cidr,
    total_ipv4_address_count: sizeOf(subnet.cidr),
    available_ipv4_address_count: sizeOf(subnet.cidr) - reservedAddresses,
    network_acl: acl,
    public_gateway: gateway && referenceTo('public_gateway', gateway),
    routing_table: routingTable,
    vpc: referenceTo('vpc', vpc),
    zone: zoneReference(subnet.region, subnet.zone),
  };
}

export function subnetRoutes(app: App, { tables, operations, faultFile }: Account): void {
  const { subnets } = tables;

  function blockFor(vpc: Vpc, zone: string, cidr: string | undefined, size: number | undefined): string {
    if (size !== undefined && cidr === undefined) {
      return (
        freeSubnetBlock(tables, vpc, zone, size) ??
        refuse(409, 'subnet_no_space', `No prefix in ${zone} has ${size} free addresses`)
      );
    }
    if (size !== undefined || cidr === undefined)
      refuse(400, 'bad_field', 'Give either ipv4_cidr_block or total_ipv4_address_count');
    if (!tables.addressPrefixes.where({ vpcId: vpc.id, zone }).some((prefix) => contains(prefix.cidr, cidr))) {
      refuse(400, 'subnet_not_in_address_prefix', `${cidr} is in no address prefix of ${zone}`);
    }
    const clash = subnets.where({ vpcId: vpc.id }).find((other) => overlaps(other.cidr, cidr));
    return clash ? refuse(409, 'subnet_conflict', `${cidr} overlaps subnet ${clash.name}`) : cidr;
  }

  app.post('/subnets', async (c) => {
    const asked = await body(c, {
      name: nameOrRandom,
      vpc: reference,
      zone: zoneField,
      resource_group: resourceGroupField,
      ip_version: z.literal('ipv4').optional(),
      ipv4_cidr_block: z.cidrv4().optional(),
      total_ipv4_address_count: z
        .int()
        .min(8)
        .refine((count) => Number.isInteger(Math.log2(count)), 'must be a power of 2')
        .optional(),
    });
    const resourceGroupId = groupFor(c, asked);
    const vpc = lookUp(tables.vpcs, 'vpc', asked.vpc.id);
    const siblings = subnets.where({ vpcId: vpc.id });
    requireAvailable(vpc);
    requireFreeName(siblings, asked.name);
    withinQuota(siblings.length, 100, 'subnets per VPC');
    const zone = zoneIn(vpc, asked.zone);
    const cidr = blockFor(vpc, zone, asked.ipv4_cidr_block, asked.total_ipv4_address_count);
    const subnet = addSubnet(tables, vpc, { name: asked.name, zone, cidr, resourceGroupId, status: 'pending' });
    const status = faultFile.fails('ibm_is_subnet', subnet.name) ? 'failed' : 'available';
    operations.schedule(subnet, ['subnet.create', update('subnets', subnet.id, { status })]);
    return c.json(view(c, subnet), 201);
  });
  app.get('/subnets', (c) => {
    const asked = query(c, { 'resource_group.id': text, 'vpc.id': text, 'zone.name': text, ...startAndLimit });
    const rows = subnets.where({
      resourceGroupId: asked['resource_group.id'],
      vpcId: asked['vpc.id'],
      zone: asked['zone.name'],
    });
    return list(c, 'subnets', rows, (subnet) => view(c, subnet), asked);
  });
  app.get('/subnets/:id', (c) => c.json(view(c, resourceOf(c, subnets, 'subnet'))));
  app.patch('/subnets/:id', async (c) => c.json(view(c, await rename(c, subnets, 'subnet', 'vpcId'))));
  app.delete('/subnets/:id', (c) => {
    const subnet = resourceOf(c, subnets, 'subnet');
    requireUnused('subnet', subnet.name, [
      ...tables.balancers.all().filter(({ subnetIds }) => subnetIds.includes(subnet.id)),
      ...tables.resolvers.all().filter(({ locations }) => locations.some(({ subnetId }) => subnetId === subnet.id)),
    ]);
    if (subnet.status !== 'deleting') {
      subnets.update(subnet.id, { status: 'deleting' });
      operations.schedule(subnet, ['subnet.delete', remove('subnets', subnet.id)]);
    }
    return c.body(null, 204);
  });
}
