import { recordsOf, textAt } from '../values.js';
import type { ResourceType } from './api.js';
import { readTags, writeTags } from './tags.js';
import { find, postTaggable, remove, vpcApi } from './vpc-api.js';

const pathOf = ({ id }: { id: string }): string => `/endpoint_gateways/${id}`;

export const endpointGateway: ResourceType = {
  arguments: [
    'name',
    'resource_group',
    'tags',
    'vpc',
    'target',
    'target.crn',
    'target.resource_type',
    'ips',
    'ips.subnet',
  ],
  updates: ['tags'],
  create: (gateway) =>
    gateway.session.exclusively(`endpoint gateways of ${gateway.text('vpc')}`, async () => {
      await postTaggable(gateway, '/endpoint_gateways', {
        vpc: gateway.reference('vpc'),
        target: { crn: gateway.get('target.0.crn'), resource_type: gateway.get('target.0.resource_type') },
        ips: recordsOf(gateway.get('ips')).map(({ subnet }) => ({ subnet: { id: subnet } })),
      });
      await gateway.waitFor(`${pathOf(gateway)} to settle`, 'create', async () =>
        ['stable', 'failed'].includes(textAt(await vpcApi(gateway).get(pathOf(gateway)), 'lifecycle_state')),
      );
      await writeTags(gateway, 'tags');
    }),
  async read(gateway) {
    const found = await find(gateway, pathOf(gateway));
    if (!found) return false;
    gateway.copy(found, ['name', 'crn', 'created_at', 'health_state', 'lifecycle_state', 'resource_type']);
    gateway.copy(found, ['service_endpoints', 'dns_resolution_binding_mode'], {
      resource_group: 'resource_group.id',
      vpc: 'vpc.id',
    });
    gateway.set({
      target: recordsOf([found.target ?? null]),
      ips: recordsOf(found.ips).map((ip) => ({ ...ip, subnet: textAt(ip, 'href').split('/')[5] ?? '' })),
      security_groups: recordsOf(found.security_groups).map((group) => textAt(group, 'id')),
    });
    await readTags(gateway, 'tags');
    await readTags(gateway, 'access_tags', 'access_tags');
    return true;
  },
  update: (gateway) => writeTags(gateway, 'tags'),
  delete: (gateway) => remove(gateway, pathOf(gateway)),
};
