import type { Finding } from '../../engine/kinds.js';
import type { Look } from '../../engine/look.js';
import { judgeByTags } from '../../engine/ownership.js';
import { externalOwner, ownerTag, stageTag } from '../../engine/tags.js';
import { InstallerError } from '../../errors.js';
import type { Entity } from '../api/inventory.js';
import type { Machine } from '../api/machines.js';
import type { Ref } from '../api/xml.js';
import { clusterNames, ownNames, stageOfMachine } from '../names.js';
import type { Vcenter } from '../vcenter.js';
import { withoutCopies } from './copies.js';
import { objectsWith, Reader, type Scope } from './reader.js';

export type Judgement = Pick<Finding, 'verdict' | 'reason' | 'stage' | 'record'> & { external?: boolean };
export type Judged<T extends Entity = Entity> = T & Judgement;

/** One cluster's claim on a vCenter: which machines, folders and pools are its own, and why. */
export class Holdings {
  readonly reader: Reader;
  /** The IDs of the objects that were ours at some look. Their tags outlive them for a while. */
  readonly everOurs = new Set<string>();

  constructor(
    readonly vcenter: Vcenter,
    readonly scope: Scope,
  ) {
    this.reader = new Reader(vcenter, scope);
  }

  /** A machine is known by its MoID too, since a replica or a restored backup has the UUID of its original. */
  private inState({ id, uuid }: Ref & Partial<Pick<Machine, 'uuid'>>): boolean {
    return this.scope.held?.some((each) => (uuid ? each.moid === id && each.id === uuid : each.id === id)) ?? false;
  }

  /** What decides how much a name alone is worth. Our category is made first and goes last, so it shows who built. */
  private signs(look: Look): Promise<{ builtByUs: boolean; externalStages: Set<string> }> {
    return look.lasting(this.reader.key('signs'), async () => {
      const own = await this.reader.ownLabels(look);
      const exported = new Set(objectsWith(own, ownerTag(externalOwner)).map(({ id }) => id));
      const stages = (own?.tags ?? []).filter(
        ({ name, objects }) => name.startsWith(stageTag('')) && objects.some(({ id }) => exported.has(id)),
      );
      return {
        builtByUs: own !== undefined || Boolean(this.scope.held?.length),
        externalStages: new Set(stages.map(({ name }) => name.slice(stageTag('').length))),
      };
    });
  }

  /** For what bears exactly a name that we, or the running cluster, would give it, and is where that would be. */
  async byName(look: Look, stage: string): Promise<Judgement> {
    const { builtByUs, externalStages } = await this.signs(look);
    const say = (verdict: Judgement['verdict'], reason: string) => ({ verdict, reason, stage });
    if (externalStages.has(stage)) return say('kept', `an exported stack built the ${stage} stage`);
    if (!builtByUs) return say('doubtful', 'it has the infrastructure ID, but no tag or state shows that we built it');
    return say('ours', 'it has exactly the name that this cluster gives it');
  }

  /** The folders and pools that are ours, or could be taken for ours. */
  containers(look: Look): Promise<Judged[]> {
    return look.once(this.reader.key('containers'), async () => {
      const { infraId, placement = [] } = this.scope;
      const names = ownNames(infraId);
      const [tree, tagged] = await Promise.all([this.reader.tree(look), this.reader.tagged(look)]);
      const isNamed = ({ type, name }: Entity) => name === (type === 'Folder' ? names.folder : names.pool);
      const listed = tree.entities
        .filter(({ type }) => type === 'Folder' || type === 'ResourcePool')
        .filter((each) => isNamed(each) || this.inState(each) || tagged.some(({ id }) => id === each.id));
      const present = (await Promise.all(listed.map(this.vcenter.inventory.entity))).flatMap((each) => each ?? []);
      const borrowed = placement.flatMap(({ borrowedFolder, borrowedPoolId }) => [borrowedFolder?.id, borrowedPoolId]);

      const judged = await this.judge(present, async (each, tags) => {
        const stage = 'network';
        const parent = tree.get(each.parent?.id);
        if (borrowed.includes(each.id)) return { verdict: 'kept', reason: 'it is borrowed', stage };
        const byTags = judgeByTags(tags, infraId, stage);
        if (byTags) return byTags;
        if (this.inState(each)) return { verdict: 'ours', reason: 'our state has its ID', stage };
        if (!isNamed(each)) return undefined;
        const isInPlace =
          (tree.isMachineRoot(parent) || tree.isRootPool(parent)) &&
          (placement.length === 0 ||
            placement.some(({ datacenterId, rootPoolId }) =>
              each.type === 'Folder' ? parent?.parent?.id === datacenterId : parent?.id === rootPoolId,
            ));
        if (isInPlace) return this.byName(look, stage);
        return { verdict: 'kept', reason: `it has our name, but is at ${tree.pathOf(each)}`, stage };
      });
      return this.remembering(judged);
    });
  }

  /** The machines that are ours, or could be taken for ours. */
  machines(look: Look): Promise<Judged<Machine>[]> {
    return look.once(this.reader.key('machines'), async () => {
      const { infraId, placement = [] } = this.scope;
      const [tree, containers, present] = await Promise.all([
        this.reader.tree(look),
        this.containers(look),
        this.reader.candidates(look),
      ]);
      const folderIds = [
        ...containers.filter(({ verdict, external }) => verdict !== 'kept' || external).map(({ id }) => id),
        ...placement.flatMap(({ borrowedFolder }) => borrowedFolder?.id ?? []),
      ];

      const withOurTag = new Set<string>();
      const judged = await this.judge(present, async (each, tags) => {
        const named = stageOfMachine(infraId, each.name);
        const stage = named ?? 'cluster';
        const isTemplate = placement.some(({ template }) => template.id === each.id);
        if (isTemplate) return { verdict: 'kept', reason: 'it is the template', stage };
        const byTags = judgeByTags(tags, infraId, stage);
        if (byTags?.verdict === 'ours') withOurTag.add(each.id);
        if (byTags) return byTags;
        // The Machine API tags what it makes for a MachineSet that the user has added.
        if (each.name.startsWith(`${infraId}-`) && tags.includes(clusterNames(infraId).tag)) {
          return this.byName(look, stage);
        }
        if (this.inState(each)) return { verdict: 'ours', reason: 'our state has its ID', stage };
        if (!named) return undefined;
        if (folderIds.includes(each.parent?.id ?? ''))
          return this.recording(look, each, await this.byName(look, stage));
        return { verdict: 'kept', reason: `it has our name, but not our tag, and is at ${tree.pathOf(each)}`, stage };
      });
      const tagged = withoutCopies(
        judged.filter(({ id }) => withOurTag.has(id)),
        { infraId, folderIds, inState: (each) => this.inState(each), disown: (each) => this.disown(look, each) },
      );
      return this.remembering([...tagged, ...judged.filter(({ id }) => !withOurTag.has(id))]);
    });
  }

  private async disown(look: Look, machine: Machine): Promise<void> {
    const own = await this.reader.ownLabels(look);
    const attached = own?.tags.filter(({ objects }) => objects.some(({ id }) => id === machine.id)) ?? [];
    await Promise.all(attached.map(({ id }) => this.vcenter.tags.detach(id, machine)));
  }

  private remembering<T extends Judged>(all: T[]): T[] {
    for (const { id, verdict } of all) if (verdict === 'ours') this.everOurs.add(id);
    return all;
  }

  private async judge<T extends Entity>(
    entities: T[],
    judgement: (entity: T, tags: string[]) => Promise<Judgement | undefined>,
  ): Promise<Judged<T>[]> {
    const tags = await this.vcenter.tags.tagsOn(entities);
    const all = entities.map(async (entity) => {
      const judged = await judgement(entity, tags.get(entity.id)?.map(({ name }) => name) ?? []);
      return judged ? [{ ...entity, ...judged }] : [];
    });
    return (await Promise.all(all)).flat();
  }

  /** A later run may not know the borrowed folder. */
  private recording(look: Look, machine: Machine, judgement: Judgement): Judgement {
    const record = async () => {
      const own = await this.reader.ownLabels(look);
      const wanted = [ownerTag(this.scope.infraId), stageTag(judgement.stage)];
      const tags = own?.tags.filter(({ name }) => wanted.includes(name)) ?? [];
      // A tag that cannot be attached is no reason to leave a cluster running.
      await Promise.all(tags.map(({ id }) => this.vcenter.tags.attach(id, machine))).catch((error) => {
        if (!(error instanceof InstallerError)) throw error;
      });
    };
    return { ...judgement, record };
  }
}
