import { vpcRegions } from '../../account/regions.js';
import { textAt, type Values } from '../values.js';
import { type Api, api, type Resource } from './api.js';
import { unless } from './session.js';
import { readTags } from './tags.js';

export const regionOf = (resource: Resource): string => textAt(resource.session.settings, 'region');

export function vpcApi(resource: Resource): Api {
  // The real provider would call a host that does not exist, which an endpoint override hides.
  if (!vpcRegions.has(regionOf(resource))) {
    throw new Error(`The provider's region "${regionOf(resource)}" is not a VPC region`);
  }
  return api(resource, 'IS_NG_API', '?version=2026-03-24&generation=2');
}

export const find = (resource: Resource, path: string): Promise<Values | undefined> =>
  vpcApi(resource).get(path).catch(unless(404));

/** `failed` ends the wait as a success, as it does in the real provider. */
export function settled(resource: Resource, phase: 'create' | 'update' | 'delete', path: string): Promise<void> {
  return resource.waitFor(`${path} to settle`, phase, async () => {
    const found = await vpcApi(resource).get(path);
    return ['available', 'active', 'failed'].includes(String(found.provisioning_status ?? found.status));
  });
}

export function gone(resource: Resource, path: string): Promise<void> {
  return resource.waitFor(`${path} to go`, 'delete', async () => !(await find(resource, path)));
}

/** Deletes a resource if it is there, and waits until it is not. */
export async function remove(resource: Resource, path: string): Promise<void> {
  if (!(await find(resource, path))) return;
  await vpcApi(resource).delete(path);
  await gone(resource, path);
}

/** As `remove`, but asks again for as long as something holds the resource. */
export async function removeOnceFree(resource: Resource, path: string): Promise<void> {
  if (!(await find(resource, path))) return;
  await resource.waitFor(`${path} to be out of use`, 'delete', async () =>
    Boolean(await vpcApi(resource).delete(path).catch(unless(409))),
  );
  await gone(resource, path);
}

/** Reads what all taggable VPC resources have in common. Undefined if the resource is gone. */
export async function readTaggable(resource: Resource, path: string): Promise<Values | undefined> {
  const found = await find(resource, path);
  if (!found) return undefined;
  resource.copy(found, ['name', 'crn', 'status'], {
    resource_group: 'resource_group.id',
    resource_group_name: 'resource_group.name',
    resource_name: 'name',
    resource_crn: 'crn',
    resource_status: 'status',
  });
  await readTags(resource, 'tags');
  await readTags(resource, 'access_tags', 'access_tags');
  return found;
}

/** Posts a new taggable resource and takes its ID, ahead of any wait. */
export async function postTaggable(resource: Resource, collection: string, body: object): Promise<void> {
  const common = { name: resource.get('name'), resource_group: resource.reference('resource_group') };
  resource.copy(await vpcApi(resource).post(collection, { ...common, ...body }), ['id', 'crn']);
}
