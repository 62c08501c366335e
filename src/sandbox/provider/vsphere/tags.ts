import { listOf, textAt, type Value, type Values } from '../values.js';
import { failing } from '../wording.js';
import type { Resource, ResourceType } from './api.js';
import { unlessGone } from './session.js';
import type { Ref } from './soap.js';

const ASSOCIABLE = [
  ...['Folder', 'ClusterComputeResource', 'Datacenter', 'Datastore', 'StoragePod', 'DistributedVirtualPortgroup'],
  ...['DistributedVirtualSwitch', 'VmwareDistributedVirtualSwitch', 'HostSystem', 'com.vmware.content.Library'],
  ...['com.vmware.content.library.Item', 'HostNetwork', 'Network', 'OpaqueNetwork', 'ResourcePool', 'VirtualApp'],
  'VirtualMachine',
];

type Kind = 'category' | 'tag';

const tagging = ({ session }: Resource, method: string, path: string, body?: object): Promise<Value | undefined> =>
  session.rest(method, `/tagging/${path}`, body);

const subject = (object: Ref): object => ({ object_id: { id: object['#text'], type: object['@type'] } });

/** Every tag on the object, whoever attached it. */
export async function readTags(resource: Resource, object: Ref): Promise<void> {
  const tags = await tagging(resource, 'POST', 'tag-association?~action=list-attached-tags', subject(object));
  resource.set({ tags: listOf(tags) });
}

export async function writeTags(resource: Resource, object: Ref): Promise<void> {
  const [before, after] = [listOf(resource.prior?.tags).map(String), resource.texts('tags')];
  const changes = {
    detach: before.filter((id) => !after.includes(id)),
    attach: after.filter((id) => !before.includes(id)),
  };
  for (const [action, ids] of Object.entries(changes)) {
    for (const id of ids) {
      await tagging(resource, 'POST', `tag-association/id:${id}?~action=${action}`, subject(object)).catch(
        failing(`error ${action}ing tags to object ID "${object['#text']}"`),
      );
    }
  }
}

async function idByName(resource: Resource, kind: Kind, ids: Value | undefined, name: string): Promise<string> {
  for (const id of listOf(ids)) {
    const found = await tagging(resource, 'GET', `${kind}/id:${id}`).catch(unlessGone);
    if (textAt(found, 'name') === name) return String(id);
  }
  throw new Error(`${kind} name "${name}" not found`);
}

const categoryByName = async (resource: Resource, name: string): Promise<string> =>
  idByName(resource, 'category', await tagging(resource, 'GET', 'category'), name);

function tagType(kind: Kind, fields: string[], specOf: (resource: Resource) => object): Omit<ResourceType, 'import'> {
  const pathOf = ({ id }: Resource): string => `${kind}/id:${id}`;
  const bodyOf = (it: Resource) => ({ name: it.text('name'), description: it.text('description'), ...specOf(it) });
  return {
    arguments: ['name', 'description', ...fields],
    updates: ['name', 'description'],
    async create(it) {
      const body = { create_spec: bodyOf(it) };
      it.id = String(await tagging(it, 'POST', kind, body).catch(failing(`could not create ${kind}`)));
    },
    async read(it) {
      const found = await tagging(it, 'GET', pathOf(it)).catch(unlessGone);
      if (found) it.copy(found as Values, ['name', 'description', ...fields]);
      return Boolean(found);
    },
    async update(it) {
      const { name, description } = bodyOf(it);
      await tagging(it, 'PATCH', pathOf(it), { update_spec: { name, description: description || undefined } }).catch(
        failing(`could not update ${kind} with id "${it.id}"`),
      );
    },
    async delete(it) {
      await tagging(it, 'GET', pathOf(it));
      await tagging(it, 'DELETE', pathOf(it)).catch(failing(`could not delete ${kind} with id "${it.id}"`));
    },
  };
}

export const category: ResourceType = {
  ...tagType('category', ['cardinality', 'associable_types'], (it) => {
    const types = it.texts('associable_types');
    const invalid = types.find((type) => !ASSOCIABLE.includes(type));
    if (invalid) throw new Error(`${invalid} is not a valid associable_type, valid types include: ${ASSOCIABLE}`);
    return { cardinality: it.text('cardinality'), associable_types: types.map((type) => `urn:vim25:${type}`) };
  }),
  async import(it) {
    it.id = await categoryByName(it, it.id);
  },
};

export const tag: ResourceType = {
  ...tagType('tag', ['category_id'], (it) => {
    if (!it.text('category_id').startsWith('urn:vmomi')) throw new Error('‘category_id’ must start with ‘urn:vmomi’');
    return { category_id: it.text('category_id') };
  }),
  async import(it) {
    const names = JSON.parse(it.id) as Values;
    for (const key of ['category_name', 'tag_name'])
      if (!(key in names)) throw new Error(`missing ${key} in input data`);
    const categoryId = await categoryByName(it, textAt(names, 'category_name'));
    const ids = await tagging(it, 'POST', `tag/id:${categoryId}?~action=list-tags-for-category`, {
      category_id: categoryId,
    });
    it.id = await idByName(it, 'tag', ids, textAt(names, 'tag_name'));
  },
};
