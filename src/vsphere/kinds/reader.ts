import type { Attributes } from '../../engine/kinds.js';
import { Glance, type Look } from '../../engine/look.js';
import { ownerTag } from '../../engine/tags.js';
import type { Machine } from '../api/machines.js';
import type { Category, Tag } from '../api/tags.js';
import type { Ref } from '../api/xml.js';
import { clusterNames, ownNames, stageOfMachine } from '../names.js';
import type { Placement } from '../placement.js';
import { readTree, Tree } from '../tree.js';
import type { Vcenter } from '../vcenter.js';

/** What is known of a cluster. The infrastructure ID is enough; the rest adds proof. */
export interface Scope {
  infraId: string;
  /** The resources in our states. */
  held?: readonly Attributes[] | undefined;
  placement?: readonly Placement[] | undefined;
}

/** A category, with its tags and what each is attached to. */
export interface Labels {
  category: Category;
  tags: (Tag & { objects: Ref[] })[];
}

/** Reads what may be one cluster's in a vCenter, once for each look. It judges nothing. */
export class Reader {
  /** For `get` and `match`. */
  readonly now = new Glance();
  private lastCandidates: Ref[] = [];

  constructor(
    private readonly vcenter: Vcenter,
    private readonly scope: Scope,
  ) {}

  /** A key for what a look remembers about this cluster rather than the vCenter. */
  key(what: string): string {
    return `${this.scope.infraId} ${what}`;
  }

  /** The whole inventory. A poll makes do with the first that was read. */
  tree(look: Look): Promise<Tree> {
    const fresh = () =>
      look.once('inventory', async () => {
        const tree = await readTree(this.vcenter);
        const waited = await look.lasting(this.key('clones'), () => this.awaitClones(tree).then((did) => did && tree));
        return waited === tree ? readTree(this.vcenter) : tree;
      });
    const first = look.lasting('inventory', fresh);
    return look.isPoll ? first : fresh();
  }

  /** The inventory as it is now, less the machines. */
  places(): Promise<Tree> {
    return this.now.once('places', async () => new Tree(await this.vcenter.inventory.places()));
  }

  labels(look: Look, name: string): Promise<Labels | undefined> {
    const { tags: client } = this.vcenter;
    return look.once(`category ${name}`, async () => {
      const category = (await look.once('categories', client.categories)).find((each) => each.name === name);
      if (!category) return undefined;
      const tags = await client.tagsIn(category.id);
      const attached = await client.objectsWith(tags.map(({ id }) => id));
      return { category, tags: tags.map((tag) => ({ ...tag, objects: attached.get(tag.id) ?? [] })) };
    });
  }

  ownLabels(look: Look): Promise<Labels | undefined> {
    return this.labels(look, ownNames(this.scope.infraId).category);
  }

  async tagged(look: Look): Promise<Ref[]> {
    return objectsWith(await this.ownLabels(look), ownerTag(this.scope.infraId));
  }

  /** The machines that a name, a tag or a state leads to. A poll reads again those that were last there. */
  async candidates(look: Look): Promise<Machine[]> {
    const { infraId, held = [] } = this.scope;
    const everyLead = async (): Promise<Ref[]> => {
      const [tree, tagged, made] = await Promise.all([
        this.tree(look),
        this.tagged(look),
        this.labels(look, clusterNames(infraId).category),
      ]);
      const labelled = [...tagged, ...objectsWith(made, clusterNames(infraId).tag)];
      const ids = new Set([...labelled.map(({ id }) => id), ...held.map(({ moid }) => moid)]);
      return tree.entities.filter(
        ({ type, id, name }) => type === 'VirtualMachine' && (ids.has(id) || stageOfMachine(infraId, name)),
      );
    };
    const found = await this.vcenter.machines.read(look.isPoll ? this.lastCandidates : await everyLead());
    this.lastCandidates = found;
    return found;
  }

  /** A clone outlives the run that asked for it. Its task does not name the new machine, which may be yet to show. */
  private async awaitClones(tree: Tree): Promise<boolean> {
    const { infraId, placement } = this.scope;
    const { machines, tasks, login } = this.vcenter;
    if (!placement) return false;
    const sources = tree.entities.filter(
      ({ type, id, name }) =>
        type === 'VirtualMachine' &&
        (name === ownNames(infraId).bootstrapSource || placement.some(({ template }) => template.id === id)),
    );
    const user = await login();
    const clones = (await machines.read(sources))
      .flatMap((source) => source.tasks)
      .filter(({ descriptionId, reason }) => descriptionId === 'VirtualMachine.clone' && reason.userName === user);
    await Promise.all(clones.map((task) => tasks.outcome(task, 'a clone that is under way')));
    return clones.length > 0;
  }
}

export const objectsWith = (labels: Labels | undefined, tag: string): Ref[] =>
  labels?.tags.find(({ name }) => name === tag)?.objects ?? [];
