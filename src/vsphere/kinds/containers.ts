import { type Attributes, type Finding, type Kind, type Resource, text } from '../../engine/kinds.js';
import { NotYet } from '../../wait.js';
import type { Entity } from '../api/inventory.js';
import type { Tree } from '../tree.js';
import type { Holdings } from './holdings.js';
import { adopt, importPath, kinds, removal, strangers } from './row.js';

/** Folders and resource pools. Neither passes ownership to what it holds. */
export function containerRows(holdings: Holdings): Kind[] {
  const { inventory } = holdings.vcenter;

  function row(
    type: 'Folder' | 'ResourcePool',
    plannedIn: (tree: Tree, planned: Attributes) => Entity | undefined,
  ): Kind {
    const asResource = ({ id, name }: Entity): Resource => ({ kind: kinds[type], id, name, health: 'ready' });

    /** vCenter would delete a folder with all that is in it, so it must be empty at the last moment. */
    async function removeIfEmpty(container: Entity): Promise<NotYet | undefined> {
      if ((await inventory.contents(container))?.length) return new NotYet(`${container.name} is not empty`);
      await inventory.destroy(container);
      return undefined;
    }

    return {
      type: kinds[type],
      async get(state) {
        const container = await inventory.entity({ type, id: String(state.id) });
        return container && asResource(container);
      },
      async match(planned) {
        const tree = await holdings.reader.places();
        const found = plannedIn(tree, planned);
        if (found?.type !== type) return undefined;
        return adopt(holdings, found, { ...asResource(found), importId: importPath(tree, found) });
      },
      async find(look) {
        const [all, tree] = await Promise.all([
          holdings.containers(look),
          holdings.reader.tree(look),
          holdings.machines(look),
        ]);
        const findings = all
          .filter((container) => container.type === type)
          .map(async (container): Promise<Finding> => {
            const { verdict, reason, stage } = container;
            const contents = verdict === 'ours' ? await inventory.contents(container) : [];
            return {
              ...{ ...asResource(container), verdict, reason, stage },
              after: [kinds.VirtualMachine],
              heldBy: strangers(holdings, tree, contents ?? []),
              remove: removal(() => removeIfEmpty(container)),
            };
          });
        return Promise.all(findings);
      },
    };
  }

  return [
    row('Folder', (tree, planned) => {
      const path = text(planned, 'path');
      return path ? tree.machineFolder(tree.get(text(planned, 'datacenter_id')), path) : undefined;
    }),
    row('ResourcePool', (tree, planned) =>
      tree.child(tree.get(text(planned, 'parent_resource_pool_id')), text(planned, 'name') ?? ''),
    ),
  ];
}
