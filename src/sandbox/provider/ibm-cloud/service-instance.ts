import { at, recordsOf, textAt, type Values } from '../values.js';
import { type Api, api, type Resource, type ResourceType } from './api.js';
import { unless } from './session.js';
import { readTags, writeTags } from './tags.js';

const controller = (instance: Resource): Api => api(instance, 'RESOURCE_CONTROLLER_API');
const pathOf = (instance: Resource): string => `/v2/resource_instances/${encodeURIComponent(instance.id)}`;
const catalog = (instance: Resource, path: string): Promise<Values> =>
  api(instance, 'RESOURCE_CATALOG_API').get(`/api/v1/${path}`);

export const isRemoved = (instance: Values): boolean =>
  ['removed', 'pending_reclamation'].includes(textAt(instance, 'state'));

/** The plan and deployment that the catalog has for the service, plan and location. */
async function offeringOf(instance: Resource): Promise<object> {
  async function entry(path: string, argument: string, field: string): Promise<Values> {
    const entries = recordsOf((await catalog(instance, path)).resources);
    const found = entries.find((candidate) => at(candidate, field) === instance.text(argument));
    if (found) return found;
    const known = entries.map((candidate) => textAt(candidate, field)).join(', ') || 'none';
    throw new Error(`The catalog has no ${argument} "${instance.text(argument)}". It has: ${known}`);
  }
  const service = await entry(`?q=${encodeURIComponent(instance.text('service'))}&include=*`, 'service', 'name');
  if (!at(service, 'metadata.service.rc_provisionable')) throw new Error(`${service.name} cannot be provisioned`);
  const plan = await entry(`${service.id}/${service.kind === 'iaas' ? 'flavor' : 'plan'}`, 'plan', 'name');
  const deployment = await entry(`${plan.id}/deployment?include=*`, 'location', 'metadata.deployment.location');
  return { resource_plan_id: plan.id, target: deployment.catalog_crn };
}

async function defaultGroup(instance: Resource): Promise<string> {
  const path = `/v2/resource_groups?account_id=${await instance.session.account()}&default=true`;
  return textAt(await api(instance, 'RESOURCE_MANAGEMENT_API').get(path), 'resources.0.id');
}

async function isProvisioned(instance: Resource): Promise<boolean> {
  const found = await controller(instance).get(pathOf(instance));
  const state = textAt(found, at(found, 'last_operation.async') ? 'last_operation.state' : 'state');
  if (['in progress', 'inactive', 'provisioning'].includes(state)) return false;
  if (['active', 'succeeded'].includes(state)) return true;
  throw new Error(`The resource instance '${instance.id}' is ${state}: ${textAt(found, 'last_operation.description')}`);
}

export const serviceInstance: ResourceType = {
  arguments: ['name', 'service', 'plan', 'location', 'resource_group_id', 'tags'],
  updates: ['name', 'tags'],
  async create(instance) {
    const made = await controller(instance).post('/v2/resource_instances', {
      name: instance.get('name'),
      ...(await offeringOf(instance)),
      resource_group: instance.get('resource_group_id') ?? (await defaultGroup(instance)),
      parameters: {},
    });
    instance.copy(made, ['id', 'crn']);
    await instance.waitFor('the instance to become active', 'create', () => isProvisioned(instance));
    await writeTags(instance, 'tags', { confirm: false });
  },
  async read(instance) {
    const found = await controller(instance).get(pathOf(instance)).catch(unless(404));
    // An import by GUID finds the instance, but not under that ID.
    if (!found || isRemoved(found) || found.id !== instance.id) return false;
    const ids = ['crn', 'guid', 'account_id', 'resource_group_id', 'resource_id', 'resource_plan_id', 'target_crn'];
    instance.copy(found, [...ids, 'name', 'state', 'type', 'created_at', 'dashboard_url', 'last_operation'], {
      status: 'state',
      resource_name: 'name',
      resource_crn: 'crn',
      resource_status: 'state',
    });
    await readTags(instance, 'tags');
    instance.set({
      location: instance.text('crn').split(':')[5] ?? null,
      service: textAt(await catalog(instance, instance.text('resource_id')), 'name'),
      plan: textAt(await catalog(instance, instance.text('resource_plan_id')), 'name'),
    });
    return true;
  },
  async update(instance) {
    await writeTags(instance, 'tags', { confirm: false });
    if (instance.changed('name')) await controller(instance).patch(pathOf(instance), { name: instance.get('name') });
  },
  async delete(instance) {
    if (
      !(await controller(instance)
        .delete(`${pathOf(instance)}?recursive=true`)
        .catch(unless(410)))
    )
      return;
    await instance.waitFor('the instance to be removed', 'delete', async () => {
      // A 404 counts as still there.
      const found = await controller(instance).get(pathOf(instance)).catch(unless(404));
      if (found?.state === 'failed') throw new Error(`The resource instance '${instance.id}' deletion failed`);
      return found !== undefined && isRemoved(found);
    });
  },
};
