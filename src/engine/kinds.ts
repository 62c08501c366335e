export type Health = 'ready' | 'pending' | 'failed' | 'deleting';

/** A resource as the cloud reports it. */
export interface Resource {
  /** The Terraform type. */
  kind: string;
  /** The `id` that Terraform gives it, which is also its import ID. */
  id: string;
  name: string;
  health: Health;
  /** The cloud's own word for its state, with the fault if it has one. */
  status?: string;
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
}

/** Reads and changes tags outside Terraform, by the handle that a state entry gives. */
export interface Tagger {
  /** Nothing if resources of this type take no tags. */
  handleOf(type: string, state: Attributes): string | undefined;
  read(handle: string): Promise<string[]>;
  attach(handle: string, tags: string[]): Promise<void>;
  detach(handle: string, tags: string[]): Promise<void>;
}
