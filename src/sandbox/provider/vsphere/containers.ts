import { posix } from 'node:path';
import { cleanPath } from '../plan.js';
import { at } from '../values.js';
import { failing } from '../wording.js';
import { findByPath, locate, type Resource, type ResourceType, splitAt } from './api.js';
import { unlessGone } from './session.js';
import { each, type Ref, ref, refAt, text } from './soap.js';
import { readTags, writeTags } from './tags.js';

const folderOf = ({ id }: Resource): Ref => ref('Folder', id);
const poolOf = ({ id }: Resource): Ref => ref('ResourcePool', id);

async function hasChildren({ session }: Resource, object: Ref, ...lists: string[]): Promise<boolean> {
  const found = await session.properties(object, ...lists);
  return lists.some((list) => each(found, `${list}.ManagedObjectReference`).length > 0);
}

export const folder: ResourceType = {
  arguments: ['path', 'type', 'datacenter_id', 'tags'],
  updates: ['tags'],
  checkPlan(it) {
    if (it.text('type') !== 'vm') throw new Error("The sandbox's provider implements only folders of type vm");
  },
  async create(it) {
    const { session } = it;
    if (!it.get('datacenter_id'))
      throw new Error('datacenter_id cannot be empty when creating a targetFolder of type vm');
    const datacenter = await locate(session, ref('Datacenter', it.text('datacenter_id'))).catch(
      failing('cannot locate datacenter'),
    );
    const { dir, base: name } = posix.parse(`${datacenter.path}/vm/${it.text('path')}`);
    const parent = await findByPath(session, 'Folder', dir).catch(
      failing('error trying to determine parent targetFolder'),
    );
    it.id = text(await session.call('CreateFolder', parent, { name }).catch(failing('error creating targetFolder')));
    await writeTags(it, folderOf(it)).catch(failing('error updating tags'));
  },
  /** The real provider fails on a folder that is gone. */
  async read(it) {
    const { path, datacenter } = await locate(it.session, folderOf(it)).catch(failing('cannot locate folder'));
    it.set({ path: cleanPath(splitAt(path, 'vm')[1]), type: 'vm', datacenter_id: text(datacenter) });
    await readTags(it, folderOf(it)).catch(failing('error reading tags'));
    return true;
  },
  update: (it) => writeTags(it, folderOf(it)).catch(failing('error updating tags')),
  async delete(it) {
    if (await hasChildren(it, folderOf(it), 'childEntity').catch(failing('cannot locate folder'))) {
      throw new Error('folder is not empty, please remove all items before deleting');
    }
    await it.session.task('Destroy_Task', folderOf(it)).catch(failing('cannot delete folder'));
  },
  async import(it) {
    if (!it.id.startsWith('/')) throw new Error('path must start with a trailing slash');
    it.id = text(await findByPath(it.session, 'Folder', cleanPath(it.id)));
  },
};

const ALLOTTED = ['cpu', 'memory'];

async function poolSpec(it: Resource): Promise<object> {
  const parent = await it.session.properties(ref('ResourcePool', it.text('parent_resource_pool_id')), 'config');
  const isInherited = text(parent, 'config.scaleDescendantsShares') === 'scaleCpuAndMemoryShares';
  const allocation = (of: string): object => ({
    reservation: it.state[`${of}_reservation`],
    expandableReservation: it.state[`${of}_expandable`],
    limit: it.state[`${of}_limit`],
    shares: { shares: it.get(`${of}_shares`) ?? 0, level: it.text(`${of}_share_level`) },
  });
  return {
    ...Object.fromEntries(ALLOTTED.map((of) => [`${of}Allocation`, allocation(of)])),
    scaleDescendantsShares: isInherited ? undefined : it.get('scale_descendants_shares'),
  };
}

export const resourcePool: ResourceType = {
  arguments: ['name', 'parent_resource_pool_id', 'scale_descendants_shares', 'tags'],
  updates: ['name', 'scale_descendants_shares', 'tags'],
  async create(it) {
    const parent = ref('ResourcePool', it.text('parent_resource_pool_id'));
    const made = await it.session.call('CreateResourcePool', parent, {
      name: it.text('name'),
      spec: await poolSpec(it),
    });
    // Only now does the real provider keep the ID, so a tagging error leaves a pool that state does not know.
    await writeTags(it, refAt(made));
    it.id = text(made);
  },
  async read(it) {
    const found = await it.session.properties(poolOf(it), 'name', 'parent', 'config').catch(unlessGone);
    if (!found) return false;
    await readTags(it, poolOf(it));
    it.set({
      name: text(found, 'name'),
      parent_resource_pool_id: text(found, 'parent'),
      scale_descendants_shares: text(found, 'config.scaleDescendantsShares'),
    });
    for (const of of ALLOTTED) {
      const allocation = at(found, `config.${of}Allocation`);
      it.set({
        [`${of}_reservation`]: text(allocation, 'reservation'),
        [`${of}_expandable`]: text(allocation, 'expandableReservation') === 'true',
        [`${of}_limit`]: text(allocation, 'limit'),
        [`${of}_shares`]: text(allocation, 'shares.shares'),
        [`${of}_share_level`]: text(allocation, 'shares.level'),
      });
    }
    return true;
  },
  async update(it) {
    await writeTags(it, poolOf(it));
    await it.session.call('UpdateConfig', poolOf(it), { name: it.text('name'), config: await poolSpec(it) });
  },
  async delete(it) {
    const { path } = await locate(it.session, poolOf(it));
    if (await hasChildren(it, poolOf(it), 'vm', 'resourcePool')) {
      throw new Error(
        `resource pool "${path}" still has children resources. Please move or remove all items before deleting`,
      );
    }
    await it.session.task('Destroy_Task', poolOf(it));
  },
  async import(it) {
    it.id = text(await findByPath(it.session, 'ResourcePool', it.id));
  },
};
