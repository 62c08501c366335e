import { type Tagger, text } from '../../engine/kinds.js';
import { NotYet } from '../../wait.js';
import type { Tag } from '../api/tags.js';
import type { Ref } from '../api/xml.js';
import { ownNames } from '../names.js';
import type { Vcenter } from '../vcenter.js';
import { kinds } from './row.js';

const taggable = ['VirtualMachine', 'Folder', 'ResourcePool'] as const;

function objectOf(handle: string): Ref {
  const [type = '', id = ''] = handle.split(' ');
  return { type, id };
}

/** It sees and changes only the tags in our own category. The network stack makes them. */
export function vsphereTagger({ tags: client }: Vcenter, infraId: string): Tagger {
  const { category } = ownNames(infraId);
  const isOwn = ({ name }: { name: string }) => name === category;

  async function attached(object: Ref): Promise<Tag[]> {
    const tags = (await client.tagsOn([object])).get(object.id) ?? [];
    const own = (await client.categoriesById(tags.map((tag) => tag.category_id))).find(isOwn);
    return tags.filter((tag) => tag.category_id === own?.id);
  }

  return {
    handleOf(kind, state) {
      const type = taggable.find((each) => kinds[each] === kind);
      const id = text(state, type === 'VirtualMachine' ? 'moid' : 'id');
      return type && id && `${type} ${id}`;
    },
    read: async (handle) => (await attached(objectOf(handle))).map(({ name }) => name),
    async change(handle, { attach, detach }) {
      const object = objectOf(handle);
      const own = (await client.categories()).find(isOwn);
      const tags = own ? await client.tagsIn(own.id) : [];
      const named = (names: string[]) => tags.filter(({ name }) => names.includes(name));
      await Promise.all([
        ...named(detach).map(({ id }) => client.detach(id, object)),
        ...named(attach).map(({ id }) => client.attach(id, object)),
      ]);
      const missing = attach.find((wanted) => !tags.some(({ name }) => name === wanted));
      return missing
        ? new NotYet(`the category ${category} has no tag ${missing}: apply the network stage`)
        : undefined;
    },
  };
}
