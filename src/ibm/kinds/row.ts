import type { Attributes, Finding, Health, Kind, Resource } from '../../engine/kinds.js';
import type { Look } from '../../engine/look.js';
import { NotYet } from '../../wait.js';
import { hasStatus } from '../api/errors.js';

/** A resource, with what its row knows about whose it is. */
export interface Candidate extends Resource, Pick<Finding, 'stage' | 'role' | 'after' | 'overlaps' | 'createdAt'> {
  /** It bears exactly a name that we, or the running cluster, would give it. */
  named: boolean;
  /** No other installer gives that name. */
  distinctive?: boolean;
  /** Only for kinds that take tags. */
  crn?: string | undefined;
  groupId?: string | undefined;
  /** How its place differs from where ours would be. */
  misplaced?: string | undefined;
  borrowed?: boolean;
  /** Why it is ours whatever its name. */
  proof?: string | undefined;
  /** Its tags are worth a call although neither its name nor the search index points to us. */
  suspect?: boolean;
  delete(): Promise<void>;
}

export interface Judgement extends Pick<Finding, 'stage' | 'reason' | 'record'> {
  verdict: Finding['verdict'] | 'foreign';
  /** An exported stack of this cluster made it. */
  external?: boolean;
}

export type Judged<T extends Candidate = Candidate> = T & Judgement & Pick<Finding, 'heldBy' | 'orWith'>;

export interface Row extends Kind {
  /** For kinds that are listed account-wide: together they show who built the cluster, and in which group. */
  landmarks?(look: Look): Promise<Candidate[]>;
}

export const isOurs = ({ verdict }: Judgement): boolean => verdict === 'ours';
export const isAnothers = ({ verdict }: Judgement): boolean => verdict === 'foreign' || verdict === 'kept';

/** Something of ours that another cluster needs: kept by right in a borrowed place, and otherwise left over. */
export function reliedOn<T extends Judged>(item: T, by: string | undefined, inBorrowed: boolean): T {
  if (!by || !isOurs(item)) return item;
  const reason = `we added it, but ${by} relies on it. Once that is gone, a destroy with --infra-id removes it`;
  if (inBorrowed) return { ...item, verdict: 'kept', reason };
  return { ...item, heldBy: `${by}, which relies on it` };
}

/** Power VS answers 400 where the other services answer 409. */
export const isRefusal = (error: unknown) => hasStatus(error, 400, 409, 412, 422);

export function findings(judged: Judged[]): Finding[] {
  return judged.flatMap(({ verdict, ...item }) => {
    if (verdict === 'foreign') return [];
    const remove = () =>
      item.delete().then(
        () => undefined,
        (error: Error) => (isRefusal(error) ? new NotYet(error.message) : Promise.reject(error)),
      );
    return [{ ...item, verdict, remove }];
  });
}

export function resource<T extends Resource>(item: T | undefined): Resource | undefined {
  return item && { kind: item.kind, id: item.id, name: item.name, health: item.health, status: item.status };
}

const healths: Record<string, Health> = {
  active: 'ready',
  attached: 'ready',
  available: 'ready',
  stable: 'ready',
  error: 'failed',
  failed: 'failed',
  delete_pending: 'deleting',
  deleting: 'deleting',
  detaching: 'deleting',
};

export function condition(status: string, fault?: string | null): Pick<Resource, 'health' | 'status'> {
  return { health: healths[status.toLowerCase()] ?? 'pending', status: fault ? `${status}: ${fault}` : status };
}

/** The parts of a state entry's composite ID. */
export function idParts(state: Attributes, separator = '/'): [string, string, string] {
  const [first = '', second = '', ...rest] = String(state.id).split(separator);
  return [first, second, rest.join(separator)];
}

export async function flatMapAll<T, U>(items: readonly T[], map: (item: T) => Promise<U[]>): Promise<U[]> {
  return (await Promise.all(items.map(map))).flat();
}
