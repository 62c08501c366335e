import type { NotYet } from '../wait.js';
import type { Look } from './look.js';

export type Health = 'ready' | 'pending' | 'failed' | 'deleting';

/** A resource as the cloud reports it. */
export interface Resource {
  /** The Terraform type. */
  kind: string;
  /** The `id` that Terraform gives it. */
  id: string;
  /** For `match`, where the provider imports by something other than the ID. */
  importId?: string;
  name: string;
  health: Health;
  /** The cloud's own word for its state, with the fault if it has one. */
  status?: string;
  /**
   * Where the provider could mistake it for another, or delete more with it than is ours. Terraform then never reads it
   * again, and this deletes it before a replacement. `NotYet` is a refusal that may pass.
   */
  discard?(): Promise<NotYet | undefined>;
}

/** A resource's attributes in Terraform's terms, from a state or a plan. A plan leaves out what is not known yet. */
export type Attributes = Record<string, unknown>;

/** One row of a platform's table of resource kinds, bound to one cluster. */
export interface Kind {
  /** The Terraform type. */
  type: string;
  /** The resource behind an entry of a state. Nothing only if the cloud says that it is gone. */
  get(state: Attributes): Promise<Resource | undefined>;
  /**
   * The resource of ours that a planned create would duplicate. Nothing if there is none, or if its parent is not
   * known yet. Throws if someone else's resource stands in the way.
   */
  match(planned: Attributes): Promise<Resource | undefined>;
  /** Where names need not be unique: the others that were made with this entry's name at about the same time. */
  twinsOf?(state: Attributes): Promise<Finding[]>;
  /** What is ours, and what could be taken for ours. Changes nothing. Absent if the kind goes with its parent. */
  find?(look: Look): Promise<Finding[]>;
}

/** The row of a kind that no stack has, so that only the sweep asks for it. */
export const sweptKind = (type: string, find: Kind['find']): Kind => ({
  type,
  get: async () => undefined,
  match: async () => undefined,
  find,
});

/** What the sweep must know of one resource. */
export interface Finding extends Resource {
  stage: string;
  /** It also goes when all of these stages do, even if its own stays. */
  orWith?: string[];
  /** `kept` is left alone by right. `doubtful` is left alone too, but the cluster does not count as gone. */
  verdict: 'ours' | 'kept' | 'doubtful';
  reason: string;
  createdAt?: string | undefined;
  /** A word for `after` to use, where the kind is too wide. */
  role?: string;
  /** The kinds and roles of ours that must be gone first. */
  after?: string[];
  /** It is enough that the cloud has begun to delete those. */
  overlaps?: boolean;
  /** What of someone else's keeps it from being deleted. */
  heldBy?: string | undefined;
  /** Stores the proof that it is ours, where the sweep is about to delete that proof. */
  record?: (() => Promise<void>) | undefined;
  /** Starts the deletion. `NotYet` is a refusal that may pass; an error is final. */
  remove(): Promise<NotYet | undefined>;
}

/** Reads and changes tags outside Terraform, by the handle that a state entry gives. */
export interface Tagger {
  /** Nothing if resources of this type take no tags. */
  handleOf(type: string, state: Attributes): string | undefined;
  read(handle: string): Promise<string[]>;
  /** `NotYet` is a refusal that may pass, as for a resource that the tagging service has not heard of yet. */
  change(handle: string, change: { attach: string[]; detach: string[] }): Promise<NotYet | undefined>;
}

/** Names a few resources in one line. */
export function mention(resources: readonly Pick<Resource, 'kind' | 'name'>[]): string {
  const first = resources.slice(0, 3).map(({ kind, name }) => `${kind} ${name}`);
  return first.join(', ') + (resources.length > 3 ? ` and ${resources.length - 3} more` : '');
}

/** Names what stands in the way, if anything does. */
export function holders(resources: Pick<Resource, 'kind' | 'name'>[]): string | undefined {
  return resources.length > 0 ? `${mention(resources)} (not ours)` : undefined;
}

/** An attribute, if it is known. */
export function text(attributes: Attributes, name: string): string | undefined {
  const value = attributes[name];
  return typeof value === 'string' && value !== '' ? value : undefined;
}
