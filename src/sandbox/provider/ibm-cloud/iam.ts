import { listOf } from '../values.js';
import { api, type Resource, type ResourceType } from './api.js';
import { unless } from './session.js';
import { changeTags, confirmTags, searchTags } from './tags.js';

const pathOf = (identity: Resource): string => `/v1/serviceids/${identity.id}`;
const bodyOf = (identity: Resource): object => ({
  name: identity.get('name'),
  description: identity.get('description'),
});

export const serviceId: ResourceType = {
  // The real provider stores `tags` and sends them nowhere.
  arguments: ['name', 'description', 'tags'],
  updates: ['name', 'description', 'tags'],
  async create(identity) {
    const body = { account_id: await identity.session.account(), ...bodyOf(identity) };
    identity.copy(await api(identity, 'IAM_API').post('/v1/serviceids/', body), ['id']);
  },
  async read(identity) {
    const found = await api(identity, 'IAM_API').get(pathOf(identity)).catch(unless(404));
    if (!found) return false;
    const fields = ['account_id', 'name', 'description', 'iam_id', 'crn', 'locked', 'created_at', 'modified_at'];
    identity.copy(found, fields, { version: 'entity_tag' });
    return true;
  },
  async update(identity) {
    const [path, body] = [pathOf(identity), bodyOf(identity)];
    await identity.session.call({ service: 'IAM_API', method: 'PUT', path, headers: { 'if-match': '*' }, body });
  },
  async delete(identity) {
    await api(identity, 'IAM_API').delete(pathOf(identity));
  },
};

/** Unlike a resource's own tags, a failure here is an error. */
async function retag(tag: Resource): Promise<void> {
  const [crn, tags] = [tag.text('resource_id'), tag.texts('tags')];
  await changeTags(tag, crn, listOf(tag.prior?.tags).map(String), tags);
  await confirmTags(tag, crn, tags);
}

export const resourceTag: ResourceType = {
  arguments: ['resource_id', 'tags'],
  updates: ['tags'],
  async create(tag) {
    await retag(tag);
    tag.id = tag.text('resource_id');
  },
  // Reads all of the target's tags, whoever attached them, and never notices that the target is gone.
  async read(tag) {
    tag.set({ resource_id: tag.id, tags: await searchTags(tag, tag.id) });
    return true;
  },
  update: retag,
  delete: (tag) => changeTags(tag, tag.id, tag.texts('tags'), []),
};
