import { textAt, type Values } from '../values.js';
import { type Api, api, type Resource, type ResourceType } from './api.js';
import { unless } from './session.js';
import { readTags, writeTags } from './tags.js';

const transit = (resource: Resource): Api =>
  api(resource, 'TG_API', `?version=${new Date().toISOString().slice(0, 10)}`);
const find = (resource: Resource, path: string): Promise<Values | undefined> =>
  transit(resource).get(path).catch(unless(404));
const statusOf = async (resource: Resource, path: string): Promise<string> =>
  textAt(await transit(resource).get(path), 'status');

async function remove(resource: Resource, path: string): Promise<void> {
  await transit(resource).delete(path).catch(unless(404));
  await resource.waitFor(`${path} to go`, 'delete', async () => !(await find(resource, path)));
}

const gatewayPath = (id: string): string => `/transit_gateways/${id}`;

export const transitGateway: ResourceType = {
  arguments: ['name', 'location', 'global', 'resource_group', 'tags'],
  updates: ['name', 'global', 'tags'],
  async create(gateway) {
    const made = await transit(gateway).post('/transit_gateways', {
      name: gateway.get('name'),
      location: gateway.get('location'),
      global: gateway.state.global,
      gre_enhanced_route_propagation: gateway.state.gre_enhanced_route_propagation,
      resource_group: gateway.reference('resource_group'),
    });
    gateway.copy(made, ['id', 'crn']);
    await gateway.waitFor('the gateway to become available', 'create', async () =>
      ['available', 'failed'].includes(await statusOf(gateway, gatewayPath(gateway.id))),
    );
    await writeTags(gateway, 'tags', { confirm: false });
  },
  async read(gateway) {
    const found = await find(gateway, gatewayPath(gateway.id));
    if (!found) return false;
    gateway.copy(found, ['crn', 'name', 'location', 'global', 'status', 'created_at', 'updated_at'], {
      resource_group: 'resource_group.id',
      resource_name: 'name',
      resource_crn: 'crn',
      resource_status: 'status',
    });
    await readTags(gateway, 'tags');
    return true;
  },
  async update(gateway) {
    await writeTags(gateway, 'tags', { confirm: false });
    if (!gateway.changed('name', 'global')) return;
    await transit(gateway).patch(gatewayPath(gateway.id), { name: gateway.get('name'), global: gateway.state.global });
  },
  delete: (gateway) => remove(gateway, gatewayPath(gateway.id)),
};

function connectionPath(connection: Resource): string {
  const [gateway = '', id] = connection.idParts('gateway/connection');
  return `${gatewayPath(gateway)}/connections/${id}`;
}

export const transitConnection: ResourceType = {
  arguments: ['gateway', 'name', 'network_type', 'network_id'],
  async create(connection) {
    const gateway = connection.text('gateway');
    const made = await transit(connection).post(`${gatewayPath(gateway)}/connections`, {
      name: connection.get('name'),
      network_type: connection.get('network_type'),
      network_id: connection.get('network_id'),
    });
    connection.id = `${gateway}/${made.id}`;
    // A connection to another account waits for that account's approval.
    if (made.network_account_id) return;
    const isAttached = async (): Promise<boolean> => {
      const status = await statusOf(connection, connectionPath(connection));
      if (status === 'failed') throw new Error('The transit gateway connection failed');
      return status === 'attached';
    };
    await connection.waitFor('the connection to attach', 'create', isAttached).catch(async (error: unknown) => {
      // The real provider reports success if the connection is still pending when the wait fails.
      if ((await statusOf(connection, connectionPath(connection))) !== 'pending') throw error;
    });
  },
  async read(connection) {
    const found = await find(connection, connectionPath(connection));
    if (!found) return false;
    const fields = ['name', 'network_type', 'network_id', 'status', 'request_status', 'created_at', 'updated_at'];
    connection.copy(found, fields, { connection_id: 'id', default_prefix_filter: 'prefix_filters_default' });
    const gateway = await transit(connection).get(gatewayPath(connection.id.replace(/\/.*/, '')));
    connection.copy(gateway, [], { gateway: 'id', related_crn: 'crn' });
    return true;
  },
  delete: (connection) => remove(connection, connectionPath(connection)),
};
