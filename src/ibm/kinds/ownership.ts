import type { Resource } from '../../engine/kinds.js';
import { Glance, type Look } from '../../engine/look.js';
import { inTheWay, judgeByTags } from '../../engine/ownership.js';
import { externalOwner, ownersIn, ownerTag, stageTag } from '../../engine/tags.js';
import { InstallerError } from '../../errors.js';
import { minutes } from '../../wait.js';
import { unlessGone } from '../api/errors.js';
import type { IbmCloud } from '../cloud.js';
import { type Candidate, type Judged, type Judgement, resource } from './row.js';
import { nameTests, type Scope } from './scope.js';

/** What the cluster as a whole shows, which decides how much a name alone is worth. */
interface Signs {
  builtByUs: boolean;
  groupId: string | undefined;
  /** The stages that an exported stack built. Their untaggable parts bear our names too. */
  externalStages: Set<string>;
}

/** One cluster's claim on an account. All rules of ownership that hold for every kind are here. */
export class Cluster {
  readonly is: ReturnType<typeof nameTests>;
  /** For `get` and `match`. */
  readonly now = new Glance();
  private readonly owner: string;

  constructor(
    readonly cloud: IbmCloud,
    readonly scope: Scope,
    private readonly landmarks: (look: Look) => Promise<Candidate[]>,
  ) {
    this.is = nameTests(scope);
    this.owner = scope.owner ?? scope.infraId;
  }

  /** A key for what a look remembers about this cluster rather than the account. */
  key(what: string): string {
    return `${this.scope.infraId} ${what}`;
  }

  inState(id: string): boolean {
    return this.scope.stateIds?.has(id) ?? false;
  }

  /** The CRNs that search has under our tag. All exported stacks share one tag, so that one leads nowhere. */
  leads(look: Look): Promise<Set<string>> {
    return look.lasting(this.key('leads'), async () => {
      return new Set(this.owner === externalOwner ? [] : await this.cloud.tags.search(ownerTag(this.owner)));
    });
  }

  judge<T extends Candidate>(look: Look, candidates: T[]): Promise<Judged<T>[]> {
    return Promise.all(candidates.map(async (each) => ({ ...each, ...(await this.judgement(look, each)) })));
  }

  /** For `match`: the one of ours among resources that have a planned name. */
  async adopt(sameName: Candidate[], groupId = this.scope.resourceGroupId): Promise<Resource | undefined> {
    const inPlace = sameName.filter(
      (each) => !each.misplaced && (!groupId || !each.groupId || each.groupId === groupId),
    );
    for (const each of inPlace) {
      const owners = ownersIn(await this.tags(this.now, each));
      const other = owners.find((owner) => owner !== this.owner);
      const shown = owners.length > 0 || this.inState(each.id) || each.name.includes(this.scope.infraId);
      if (other) throw inTheWay(each, `it is tagged ${ownerTag(other)}`);
      if (!shown) throw inTheWay(each, 'nothing shows that it is ours');
    }
    const rank = ({ id, health }: Candidate) =>
      ['ready', 'pending', 'failed', 'deleting'].indexOf(health) + (this.inState(id) ? 0 : 0.5);
    // Of two that a repeated call made, the provider went on with the later.
    return resource(inPlace.toSorted((a, b) => rank(a) - rank(b) || madeAt(b) - madeAt(a))[0]);
  }

  /** For `twinsOf`: the ones of ours that a repeat of the call which made `id` can have left. */
  async twins<T extends Candidate>(all: T[], id: unknown): Promise<Judged<T>[]> {
    const kept = all.find((each) => each.id === id);
    if (!kept) return [];
    const others = all.filter((each) => each.name === kept.name && each !== kept && !this.inState(each.id));
    return this.judge(
      this.now,
      others.filter((each) => Math.abs(madeAt(each) - madeAt(kept)) < minutes(30)),
    );
  }

  private async judgement(look: Look, candidate: Candidate): Promise<Judgement> {
    const { id, crn, named, proof, stage } = candidate;
    const say = (verdict: Judgement['verdict'], reason: string): Judgement => ({ verdict, reason, stage });
    if (candidate.borrowed) return say('kept', 'it is borrowed');
    const earlier = (await this.recorded(look)).get(id);
    if (earlier) return earlier;
    const lead = crn !== undefined && (candidate.suspect || (await this.leads(look)).has(crn));
    if (!named && !proof && !lead && !this.inState(id)) return say('foreign', '');

    const byTags = judgeByTags(await this.tags(look, candidate), this.owner, stage);
    if (byTags) return byTags;
    if (this.inState(id)) return say('ours', 'our state has its ID');
    if (proof) return this.recording(look, candidate, say('ours', proof));
    if (!named) return say('foreign', '');

    const { builtByUs, groupId, externalStages } = await this.signs(look);
    if (candidate.misplaced) return say('kept', `it has our name, but ${candidate.misplaced}`);
    if (candidate.groupId && groupId && candidate.groupId !== groupId) {
      return say('kept', 'it has our name, but is in another resource group');
    }
    if (externalStages.has(stage)) return say('kept', `an exported stack built the ${stage} stage`);
    if (!builtByUs) return say('doubtful', 'it has the infrastructure ID, but no tag or state shows that we built it');
    if (candidate.groupId && !groupId)
      return say('kept', "it has our name, but the cluster's resource group is unknown");
    const ours = say('ours', 'it has exactly the name that this cluster gives it');
    // The signs are about to be deleted, and a later run may have nothing else.
    return candidate.groupId || candidate.distinctive ? this.recording(look, candidate, ours) : ours;
  }

  private recording(look: Look, { id, crn }: Candidate, judgement: Judgement): Judgement {
    if (!crn) return judgement;
    const record = async () => {
      (await this.recorded(look)).set(id, judgement);
      // This run remembers, so a tag that cannot be attached is no reason to leave a cluster running.
      await this.cloud.tags.attach(crn, [ownerTag(this.owner), stageTag(judgement.stage)]).catch((error) => {
        if (!(error instanceof InstallerError)) throw error;
      });
    };
    return { ...judgement, record };
  }

  private recorded(look: Look): Promise<Map<string, Judgement>> {
    return look.lasting(this.key('recorded'), async () => new Map());
  }

  private async tags(look: Look, { crn }: Candidate): Promise<string[]> {
    return crn ? look.lasting(`tags ${crn}`, async () => (await unlessGone(this.cloud.tags.of(crn))) ?? []) : [];
  }

  private signs(look: Look): Promise<Signs> {
    return look.lasting(this.key('signs'), async () => {
      const { scope, owner } = this;
      const [all, leads] = await Promise.all([this.landmarks(look), this.leads(look)]);
      const near = all.filter((each) => !each.borrowed && (each.named || leads.has(each.crn ?? '')));
      const marks = await Promise.all(
        near.map(async (each) => ({ ...each, owners: ownersIn(await this.tags(look, each)) })),
      );
      const tagged = marks.filter((each) => each.owners.includes(owner) || this.inState(each.id));
      const untagged = marks.filter((each) => each.named && each.owners.length === 0);
      const alive = tagged.length > 0 || untagged.some((each) => each.distinctive);
      const groups = [tagged, alive ? untagged : []].map((some) => new Set(some.flatMap((each) => each.groupId ?? [])));
      const [groupId] = groups.find((ids) => ids.size === 1) ?? [];
      const external = marks.filter((each) => owner !== externalOwner && each.owners.includes(externalOwner));
      return {
        builtByUs:
          alive ||
          Boolean(scope.facts || scope.stateIds?.size || leads.size) ||
          (await look.once('tags ever used', () => this.cloud.tags.everUsed())).includes(ownerTag(owner)),
        groupId: scope.resourceGroupId ?? groupId,
        externalStages: new Set(
          external.map(({ stage }) => stage).filter((stage) => !tagged.some((each) => each.stage === stage)),
        ),
      };
    });
  }
}

const madeAt = ({ createdAt }: Candidate): number => Date.parse(createdAt ?? '');
