import * as z from 'zod';
import type { Account } from '../account/account.js';
import { addGateway } from '../account/builders.js';
import { hex, named } from '../account/identity.js';
import type { Connection, Gateway } from '../account/model.js';
import { remove, type Tables, update } from '../account/operations.js';
import { powerZones, vpcRegions } from '../account/regions.js';
import {
  type App,
  body,
  type Call,
  found,
  query,
  reference,
  refuse,
  resourceGroupOf,
  text,
  withinQuota,
} from './http.js';
import { authorize, onlyReads } from './iam/access.js';
import { collection, startAndLimit } from './paging.js';
import { isUsable } from './platform/instances.js';
import { groupReference, requireFreeName, requireUnused } from './vpc/common.js';

const transitName = z
  .string()
  .max(63)
  .regex(/^[A-Za-z][\w-]*$/, 'must be a letter followed by letters, digits, - and _');
const connectionQuota = { vpc: 10, power_virtual_server: 5 };

const connectionView = (connection: Connection) => ({
  id: connection.id,
  name: connection.name,
  network_type: connection.networkType,
  network_id: connection.networkCrn,
  status: connection.status,
  request_status: 'approved',
  prefix_filters_default: 'permit',
  created_at: connection.createdAt,
  updated_at: connection.createdAt,
});

/** The region of a network that is ready to be connected. */
function regionOf({ vpcs, instances }: Tables, type: Connection['networkType'], crn: string): string | undefined {
  if (type === 'vpc') return vpcs.find({ crn, status: 'available' })?.region;
  const workspace = instances.find({ crn, service: 'power-iaas' });
  return workspace && isUsable(workspace) ? powerZones.get(workspace.location)?.vpcRegion : undefined;
}

export function transitRoutes(app: App, { tables, operations, faultFile }: Account): void {
  const { gateways, connections } = tables;
  const gatewayOf = (c: Call) => found(gateways.get(c.req.param('id') ?? ''), `Transit gateway ${c.req.param('id')}`);
  const connectionOf = (c: Call, id: string) =>
    found(connections.find({ id, gatewayId: gatewayOf(c).id }), `Connection ${id}`);
  const view = (gateway: Gateway) => ({
    id: gateway.id,
    crn: gateway.crn,
    name: gateway.name,
    location: gateway.region,
    global: gateway.global,
    status: gateway.status,
    resource_group: groupReference(gateway.resourceGroupId),
    connection_count: connections.where({ gatewayId: gateway.id }).length,
    connection_needs_attention: false,
    gre_enhanced_route_propagation: false,
    created_at: gateway.createdAt,
    updated_at: gateway.createdAt,
  });

  app.use((c, next) => {
    authorize(c, onlyReads(c) ? 'view' : 'edit', { serviceName: 'transit' });
    return next();
  });

  app.post('/transit_gateways', async (c) => {
    const {
      name,
      location: region,
      global,
      resource_group,
    } = await body(c, {
      name: transitName,
      location: z.enum([...vpcRegions.keys()]),
      global: z.boolean().default(false),
      resource_group: reference.optional(),
      gre_enhanced_route_propagation: z.literal(false).optional(),
    });
    requireFreeName(gateways.all(), name);
    withinQuota(gateways.all().length, 10, 'transit gateways per account');
    withinQuota(gateways.where({ region }).length, 5, 'transit gateways per region');
    const resourceGroupId = resourceGroupOf(c, resource_group?.id);
    const gateway = addGateway(tables, { name, region, global, resourceGroupId, status: 'pending' });
    const status = faultFile.fails('ibm_tg_gateway', name) ? 'failed' : 'available';
    operations.schedule(gateway, ['transit_gateway.create', update('gateways', gateway.id, { status })]);
    return c.json(view(gateway), 201);
  });
  app.get('/transit_gateways', (c) =>
    c.json(collection(c, 'transit_gateways', gateways.all(), view, { ...query(c, startAndLimit), withToken: true })),
  );
  app.get('/transit_gateways/:id', (c) => c.json(view(gatewayOf(c))));
  app.patch('/transit_gateways/:id', async (c) => {
    const patch = await body(c, { name: transitName.optional(), global: z.boolean().optional() });
    const gateway = { ...gatewayOf(c), ...patch };
    requireFreeName(
      gateways.all().filter(({ id }) => id !== gateway.id),
      gateway.name,
    );
    return c.json(view(gateways.put(gateway)));
  });
  app.delete('/transit_gateways/:id', (c) => {
    const gateway = gatewayOf(c);
    requireUnused('gateway', gateway.name, connections.where({ gatewayId: gateway.id }));
    if (gateway.status !== 'deleting') {
      gateways.update(gateway.id, { status: 'deleting' });
      operations.schedule(gateway, ['transit_gateway.delete', remove('gateways', gateway.id)]);
    }
    return c.body(null, 204);
  });

  const path = '/transit_gateways/:id/connections';
  app.post(path, async (c) => {
    const {
      name,
      network_type: networkType,
      network_id: networkCrn,
    } = await body(c, {
      name: transitName.default(`connection-${hex(8)}`),
      network_type: z.enum(['vpc', 'power_virtual_server']),
      network_id: z.string(),
      prefix_filters_default: z.literal('permit').optional(),
    });
    const gateway = gatewayOf(c);
    const gatewayId = gateway.id;
    const region =
      regionOf(tables, networkType, networkCrn) ??
      refuse(400, 'invalid_network', `${networkCrn} is not the CRN of an available ${networkType} network`);
    if (gateway.status !== 'available')
      refuse(409, 'invalid_state', `Transit gateway ${gateway.name} is ${gateway.status}`);
    if (!gateway.global && region !== gateway.region)
      refuse(400, 'invalid_location', `A network in ${region} needs global routing`);
    if (connections.find({ gatewayId, networkCrn }))
      refuse(409, 'already_connected', 'The network is already connected to this gateway');
    requireFreeName(connections.where({ gatewayId }), name);
    withinQuota(
      connections.where({ gatewayId, networkType }).length,
      connectionQuota[networkType],
      `${networkType} connections per gateway`,
    );
    const connection = connections.put({ ...named(name), gatewayId, networkType, networkCrn, status: 'pending' });
    const status = faultFile.fails('ibm_tg_connection', name) ? 'failed' : 'attached';
    operations.schedule(connection, [
      'transit_gateway_connection.create',
      update('connections', connection.id, { status }),
    ]);
    return c.json(connectionView(connection), 201);
  });
  app.get(path, (c) => {
    const asked = query(c, { name: text, ...startAndLimit });
    const rows = connections.where({ gatewayId: gatewayOf(c).id, name: asked.name });
    return c.json({
      ...collection(c, 'connections', rows, connectionView, { ...asked, withToken: true }),
      total_count: rows.length,
    });
  });
  app.get(`${path}/:connection`, (c) => c.json(connectionView(connectionOf(c, c.req.param('connection')))));
  app.delete(`${path}/:connection`, (c) => {
    const connection = connectionOf(c, c.req.param('connection'));
    if (connection.status !== 'deleting') {
      connections.update(connection.id, { status: 'deleting' });
      operations.schedule(connection, ['transit_gateway_connection.delete', remove('connections', connection.id)]);
    }
    return c.body(null, 204);
  });
}
