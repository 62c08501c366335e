import { type Finding, type Kind, mention } from './kinds.js';
import { Look } from './look.js';

export interface Kept {
  kind: string;
  id: string;
  name: string;
  reason: string;
}
export interface Ours extends Kept {
  stage: string;
}

export const keyOf = ({ kind, id }: Kept): string => `${kind} ${id}`;
export const isAmong = ({ kind, role }: Finding, words: string[] = []): boolean =>
  words.some((word) => word === kind || word === role);
const asKept = ({ kind, id, name, reason }: Finding): Kept => ({ kind, id, name, reason });
export const asOurs = (finding: Finding): Ours => ({ ...asKept(finding), stage: finding.stage });

/** The latest findings of each kind, and what follows from them. */
export class Picture {
  private readonly byKind = new Map<string, Finding[]>();
  private readonly recorded = new Set<string>();
  /** Some stop showing once what tied them to the cluster is gone, and the user must still hear of them. */
  private readonly everKept = new Map<string, Finding>();

  constructor(
    private readonly kinds: readonly Kind[],
    private readonly stages: readonly string[] | undefined,
  ) {}

  /** Lists some kinds again, or all. */
  async refresh(look: Look, types?: string[]): Promise<void> {
    const kinds = this.kinds.filter(({ type }) => types?.includes(type) ?? true);
    const lists = await Promise.all(kinds.map((kind) => look.once(`find ${kind.type}`, async () => kind.find?.(look))));
    for (const [index, { type }] of kinds.entries()) this.byKind.set(type, lists[index] ?? []);
    for (const finding of this.all) {
      if (finding.verdict === 'kept') this.everKept.set(keyOf(finding), finding);
      else this.everKept.delete(keyOf(finding));
    }
  }

  private get all(): Finding[] {
    return [...this.byKind.values()].flat();
  }

  private covers({ stage, orWith }: Finding): boolean {
    const { stages } = this;
    return !stages || stages.includes(stage) || (orWith?.every((other) => stages.includes(other)) ?? false);
  }

  get targets(): Finding[] {
    return this.all.filter((finding) => finding.verdict !== 'kept' && this.covers(finding));
  }

  get kept(): Kept[] {
    return [...this.everKept.values()].filter((finding) => this.covers(finding)).map(asKept);
  }

  async recordProofs(): Promise<void> {
    const unrecorded = this.targets.filter(
      (finding) => finding.verdict === 'ours' && finding.record && !this.recorded.has(keyOf(finding)),
    );
    await Promise.all(unrecorded.map((finding) => finding.record?.()));
    for (const finding of unrecorded) this.recorded.add(keyOf(finding));
  }

  before({ after }: Finding): Finding[] {
    if (!after) return [];
    return this.all.filter((other) => other.verdict === 'ours' && isAmong(other, after));
  }

  /** Why a resource cannot go however long we wait. `failures` holds those that were tried in vain. */
  obstacle(finding: Finding, failures?: ReadonlyMap<string, string>): string | undefined {
    if (finding.verdict === 'doubtful') return finding.reason;
    if (finding.health === 'deleting') return undefined;
    const own = finding.heldBy ?? failures?.get(keyOf(finding));
    if (own) return own;
    const staying = this.before(finding).filter((other) => !this.covers(other) || this.obstacle(other, failures));
    return staying.length > 0 ? mention(staying) : undefined;
  }
}

export interface Survey {
  ours: Ours[];
  /** A sweep would report those that are `blocked` as left. */
  kept: (Kept & { blocked: boolean })[];
  /** For when something other than the sweep is about to delete these, and with them the proof of what stays. */
  recordProofs(): Promise<void>;
}

/** What a sweep would delete, and what it would not. */
export async function survey(
  kinds: readonly Kind[],
  { stages }: { stages?: readonly string[] | undefined } = {},
): Promise<Survey> {
  const picture = new Picture(kinds, stages);
  await picture.refresh(new Look());
  const ours: Ours[] = [];
  const kept = picture.kept.map((resource) => ({ ...resource, blocked: false }));
  for (const finding of picture.targets) {
    const obstacle = picture.obstacle(finding);
    const reason = finding.verdict === 'ours' ? `${finding.reason}, but it is blocked by ${obstacle}` : finding.reason;
    if (obstacle) kept.push({ ...asKept(finding), reason, blocked: true });
    else ours.push(asOurs(finding));
  }
  return { ours, kept, recordProofs: () => picture.recordProofs() };
}
