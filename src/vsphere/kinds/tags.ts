import { type Finding, holders, type Kind, type Resource, text } from '../../engine/kinds.js';
import type { Look } from '../../engine/look.js';
import type { Category } from '../api/tags.js';
import type { Ref } from '../api/xml.js';
import { clusterNames, ownNames } from '../names.js';
import type { Holdings } from './holdings.js';
import type { Labels } from './reader.js';
import { kinds, nodeRole, removal, strangers } from './row.js';

/** One of the cluster's two categories: ours, or the one that the running cluster makes. */
interface Family {
  category: string;
  stage: string;
  role: string;
  /** What must go before its tags. */
  after: string[];
  owns(tag: string): boolean;
  /** Whether the cluster attaches them to such an object although it is not ours. */
  belongsOn(object: Ref): boolean;
}

const resource = (kind: string, { id, name }: Category): Resource => ({ kind, id, name, health: 'ready' });
const isInTree = ({ type }: Ref): boolean => type in kinds;

export function tagRows(holdings: Holdings): Kind[] {
  const { tags: client } = holdings.vcenter;
  const { infraId } = holdings.scope;
  const made = clusterNames(infraId);
  const families: Family[] = [
    {
      category: made.category,
      stage: 'cluster',
      role: 'cluster',
      after: [nodeRole, kinds.policy],
      owns: (tag) => tag === made.tag,
      belongsOn: ({ type }) => type !== 'VirtualMachine',
    },
    {
      category: ownNames(infraId).category,
      stage: 'network',
      role: 'own',
      // They are the proof for all the rest.
      after: [kinds.VirtualMachine, kinds.Folder, kinds.ResourcePool, kinds.volume, kinds.policy, 'cluster category'],
      owns: () => true,
      belongsOn: () => false,
    },
  ];

  async function inFamilies(look: Look, findings: (family: Family, labels: Labels) => Promise<Finding[]>) {
    const all = families.map(async (family) => {
      const labels = await holdings.reader.labels(look, family.category);
      return labels ? findings(family, labels) : [];
    });
    return (await Promise.all(all)).flat();
  }

  const categoryRow: Kind = {
    type: kinds.category,
    async get(state) {
      const category = await client.category(String(state.id));
      return category && resource(kinds.category, category);
    },
    async match(planned) {
      const category = (await client.categories()).find(({ name }) => name === planned.name);
      return category && { ...resource(kinds.category, category), importId: category.name };
    },
    find: (look) =>
      inFamilies(look, async ({ stage, role, after, owns }, { category, tags }) => [
        {
          ...resource(kinds.category, category),
          ...(await holdings.byName(look, stage)),
          role: `${role} category`,
          after: [...after, `${role} tag`],
          heldBy: holders(tags.filter(({ name }) => !owns(name)).map((tag) => resource(kinds.tag, tag))),
          remove: removal(() => client.delete('category', category.id)),
        },
      ]),
  };

  const tagRow: Kind = {
    type: kinds.tag,
    async get(state) {
      const tag = await client.tag(String(state.id));
      return tag && resource(kinds.tag, tag);
    },
    async match(planned) {
      const categoryId = text(planned, 'category_id');
      if (!categoryId) return undefined;
      const [[category], tags] = await Promise.all([
        client.categoriesById([categoryId]),
        holdings.reader.now.once(`tags in ${categoryId}`, () => client.tagsIn(categoryId)),
      ]);
      const tag = tags.find(({ name }) => name === planned.name);
      if (!category || !tag) return undefined;
      const importId = JSON.stringify({ category_name: category.name, tag_name: tag.name });
      return { ...resource(kinds.tag, tag), importId };
    },
    find: (look) =>
      inFamilies(look, async ({ stage, role, after, owns, belongsOn }, { tags }) => {
        const [judgement, tree] = await Promise.all([
          holdings.byName(look, stage),
          holdings.reader.tree(look),
          holdings.machines(look),
        ]);
        return tags
          .filter(({ name }) => owns(name))
          .map((tag) => {
            // Deleting a tag would take it off these. What is deleted stays attached for a while.
            const users = tag.objects.filter((each) => !belongsOn(each) && (tree.get(each.id) || !isInTree(each)));
            const others = strangers(holdings, tree, users);
            return {
              ...{ ...resource(kinds.tag, tag), ...judgement, role: `${role} tag`, after },
              heldBy: others && `${others}, to which it is attached`,
              remove: removal(() => client.delete('tag', tag.id)),
            };
          });
      }),
  };

  return [tagRow, categoryRow];
}
