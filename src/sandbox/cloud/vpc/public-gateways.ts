import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { regional } from '../../account/builders.js';
import { crn } from '../../account/identity.js';
import type { PublicGateway } from '../../account/model.js';
import { type App, body, type Call, query, reference, refuse, text, withinQuota } from '../http.js';
import { startAndLimit } from '../paging.js';
import {
  groupFor,
  hrefOf,
  list,
  lookUp,
  nameOrRandom,
  referenceTo,
  requireAvailable,
  requireFreeName,
  requireUnused,
  resourceGroupField,
  resourceOf,
  resourceView,
  zoneReference,
} from './common.js';
import { zoneField, zoneIn } from './vpcs.js';

/** Only as a user's VPC may have them: no cluster's traffic takes one, and they are made and deleted at once. */
export function publicGatewayRoutes(app: App, { tables: { publicGateways, subnets, vpcs } }: Account): void {
  function view(c: Call, gateway: PublicGateway) {
    const { name, region, zone } = gateway;
    const id = `${gateway.id.slice(0, -4)}0f1b`;
    const links = { crn: crn('is', zone, '', 'floating-ip', id), href: hrefOf(region, `floating_ips/${id}`) };
    return {
      ...resourceView(c, 'public_gateway', gateway),
      status: 'available',
      floating_ip: { id, name, address: '203.0.113.20', ...links },
      vpc: referenceTo('vpc', lookUp(vpcs, 'vpc', gateway.vpcId)),
      zone: zoneReference(region, zone),
    };
  }

  app.get('/public_gateways', (c) => {
    const asked = query(c, { 'resource_group.id': text, ...startAndLimit });
    const rows = publicGateways.where({ resourceGroupId: asked['resource_group.id'] });
    return list(c, 'public_gateways', rows, (gateway) => view(c, gateway), asked);
  });
  app.post('/public_gateways', async (c) => {
    const asked = await body(c, {
      name: nameOrRandom,
      vpc: reference,
      zone: zoneField,
      resource_group: resourceGroupField,
    });
    const resourceGroupId = groupFor(c, asked);
    const vpc = lookUp(vpcs, 'vpc', asked.vpc.id);
    const place = { vpcId: vpc.id, zone: zoneIn(vpc, asked.zone) };
    requireAvailable(vpc);
    requireFreeName(publicGateways.where({ vpcId: vpc.id }), asked.name);
    withinQuota(publicGateways.where(place).length, 1, 'public gateways per zone of a VPC');
    const common = regional('public-gateway', { name: asked.name, region: vpc.region, resourceGroupId }, place.zone);
    return c.json(view(c, publicGateways.put({ ...common, ...place })), 201);
  });
  app.put('/subnets/:id/public_gateway', async (c) => {
    const gateway = lookUp(publicGateways, 'public_gateway', (await body(c, { id: z.string() })).id);
    const subnet = resourceOf(c, subnets, 'subnet');
    if (gateway.vpcId !== subnet.vpcId || gateway.zone !== subnet.zone)
      refuse(400, 'bad_field', 'The public gateway is in another VPC or zone');
    subnets.update(subnet.id, { publicGatewayId: gateway.id });
    return c.json(view(c, gateway), 201);
  });
  app.delete('/public_gateways/:id', (c) => {
    const { id, name } = resourceOf(c, publicGateways, 'public_gateway');
    requireUnused('public_gateway', name, subnets.where({ publicGatewayId: id }));
    publicGateways.delete(id);
    return c.body(null, 204);
  });
}
