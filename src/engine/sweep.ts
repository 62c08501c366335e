import { setTimeout as sleep } from 'node:timers/promises';
import prettyMs from 'pretty-ms';
import { messageOf } from '../errors.js';
import { minutes, type Pace, seconds } from '../wait.js';
import { type Finding, type Kind, mention } from './kinds.js';
import { Look } from './look.js';
import { asOurs, isAmong, type Kept, keyOf, type Ours, Picture } from './survey.js';

export interface Left extends Ours {
  blockedBy: string;
}

export interface SweepOptions {
  stages?: readonly string[] | undefined;
  pace: Pace;
  /** `after` holds those that had to go first. */
  onDeleting?(resource: Ours, after: Ours[]): void;
  /** Awaited before each round of deletes. */
  beforeDeleting?(): Promise<void>;
  /** The sweep has ended with resources left, and its last look showed that no delete took effect. */
  onUntouched?(): Promise<void>;
  onDeleted(resource: Ours): void;
}

export interface SweepResult {
  deleted: Ours[];
  kept: Kept[];
  /** Empty only if a last look at every kind found nothing of ours. */
  left: Left[];
}

const pollMs = seconds(5);
/** How long a refusal may last once nothing else is going. Ports outlive their machines by minutes. */
const refusalMs = minutes(10);
/** Some kinds cannot be deleted until they have finished being created. */
const pendingRefusalMs = minutes(30);
/** Not every service shows that it is deleting, so an accepted delete gets this long before it is repeated. */
const repeatMs = minutes(5);
const mostRepeats = 3;
const limitMs = minutes(60);

/** Deletes what is ours. It keeps nothing but what the cloud shows, so it can be stopped and run again. */
export function sweep(kinds: readonly Kind[], options: SweepOptions): Promise<SweepResult> {
  return new Sweep(new Picture(kinds, options.stages), options).run();
}

class Sweep {
  private readonly deleted: Finding[] = [];
  /** Deletions under way, ours or an earlier run's. */
  private readonly going = new Map<string, { since: number; times: number }>();
  private readonly refusals = new Map<string, string>();
  private readonly failures = new Map<string, string>();
  private lastMovement = Date.now();

  constructor(
    private readonly picture: Picture,
    private readonly options: SweepOptions,
  ) {}

  async run(): Promise<SweepResult> {
    const { pace } = this.options;
    const allowedMs = pace.timeoutMs ?? limitMs;
    const deadline = Date.now() + allowedMs;
    for (let look = new Look(), whole = true; ; look = look.next({ isPoll: !whole })) {
      pace.signal.throwIfAborted();
      const began = Date.now();
      await this.observe(look, whole);
      if (whole && (this.open.length === 0 || began > deadline)) return this.result(allowedMs);
      await this.picture.recordProofs();
      const due = this.due(began);
      if (due.length > 0) await this.options.beforeDeleting?.();
      const started = await Promise.all(due.map((finding) => this.remove(finding, began)));
      whole = this.open.length === 0 || Date.now() > deadline;
      // Many deletes are immediate, so the look after one is too.
      if (whole || started.includes(true)) continue;
      pace.waitingFor(`the deletion of ${mention(this.unblocked)}`);
      await sleep(pace.interval(pollMs), undefined, { signal: pace.signal });
    }
  }

  /** What can still go. */
  private get open(): Finding[] {
    return this.picture.targets.filter((finding) => !this.picture.obstacle(finding, this.failures));
  }

  private get unblocked(): Finding[] {
    const isGoing = (finding: Finding): boolean => finding.health === 'deleting' || this.going.has(keyOf(finding));
    return this.open.filter(
      (finding) =>
        finding.health === 'deleting' ||
        this.picture.before(finding).every((other) => finding.overlaps && isGoing(other)),
    );
  }

  private async observe(look: Look, whole: boolean): Promise<void> {
    const known = this.picture.targets.filter(({ verdict }) => verdict === 'ours');
    await this.picture.refresh(look, whole ? undefined : this.unblocked.map(({ kind }) => kind));
    // Nothing is deleted on the word of an earlier look, neither about itself nor about what must go before it.
    for (let seen = ''; seen !== this.unblocked.map(keyOf).join();) {
      seen = this.unblocked.map(keyOf).join();
      const next = this.unblocked.filter((finding) => !this.going.has(keyOf(finding)));
      await this.picture.refresh(
        look,
        next.flatMap(({ kind, after = [] }) => [kind, ...after]),
      );
    }
    const present = new Set([...this.picture.targets, ...this.picture.kept].map(keyOf));
    for (const gone of known.filter((finding) => !present.has(keyOf(finding)))) {
      this.deleted.push(gone);
      this.options.onDeleted(asOurs(gone));
      this.lastMovement = Date.now();
    }
    for (const finding of this.open.filter(({ health }) => health === 'deleting')) {
      const times = this.going.get(keyOf(finding))?.times ?? 0;
      this.going.set(keyOf(finding), { since: Date.now(), times });
      this.lastMovement = Date.now();
    }
  }

  private due(now: number): Finding[] {
    const repeatBefore = now - this.options.pace.interval(repeatMs);
    return this.unblocked.filter(
      (finding) => finding.health !== 'deleting' && (this.going.get(keyOf(finding))?.since ?? 0) < repeatBefore,
    );
  }

  /** Whether the cloud accepted the delete. */
  private async remove(finding: Finding, began: number): Promise<boolean> {
    const { pace } = this.options;
    const key = keyOf(finding);
    const times = (this.going.get(key)?.times ?? 0) + 1;
    if (times > mostRepeats) {
      this.failures.set(key, `it is still ${finding.status ?? 'there'} after ${mostRepeats} accepted deletes`);
      return false;
    }
    this.options.onDeleting?.(asOurs(finding), this.deleted.filter((gone) => isAmong(gone, finding.after)).map(asOurs));
    try {
      const refusal = await finding.remove();
      if (refusal) {
        const patienceMs = pace.interval(finding.health === 'pending' ? pendingRefusalMs : refusalMs);
        const hopeless = this.refusals.has(key) && began - this.lastMovement > patienceMs;
        (hopeless ? this.failures : this.refusals).set(key, refusal.what);
        return false;
      }
      this.refusals.delete(key);
      this.going.set(key, { since: Date.now(), times });
      this.lastMovement = Date.now();
      return true;
    } catch (error) {
      pace.signal.throwIfAborted();
      this.failures.set(key, messageOf(error));
      return false;
    }
  }

  private async result(allowedMs: number): Promise<SweepResult> {
    const left = this.picture.targets.map((finding) => ({
      ...asOurs(finding),
      blockedBy:
        this.picture.obstacle(finding, this.failures) ??
        this.refusals.get(keyOf(finding)) ??
        (mention(this.picture.before(finding)) || `it was not gone after ${prettyMs(allowedMs)}`),
    }));
    if (left.length > 0 && this.deleted.length + this.going.size === 0) await this.options.onUntouched?.();
    return { deleted: this.deleted.map(asOurs), kept: this.picture.kept, left };
  }
}
