import type { ClusterState } from '../state/cluster-state.js';
import type { Terraform } from '../terraform/root.js';
import type { Pace } from '../wait.js';
import type { Emit } from './events.js';
import type { Attributes, Kind, Tagger } from './kinds.js';
import type { Stage, Step, Values, ValueTypes } from './steps.js';

/** All that the engine knows of a cloud. */
export interface Platform {
  stages: readonly Stage[];
  /** In the order that `--serial` follows. */
  steps: readonly Step[];
  valueTypes: ValueTypes;
  /** The values that shape the stacks, found without changing anything, and guessed where they do not exist yet. */
  preview(): Promise<Values>;
  /** Fails unless the credentials work, and are those of the account that the cluster is in. */
  checkAccess(): Promise<void>;
  /** The kinds table. `stateIds` are the IDs of the resources that our states hold. */
  kinds(stateIds: Set<string>, held: Attributes[]): Promise<Kind[]>;
  tagger(): Promise<Tagger>;
  /** Gives back what had to outlast the bootstrap stage or the cluster, and says what is left for the user to do. */
  afterDestroy?(what: 'bootstrap' | 'cluster', kinds: Kind[], pace: Pace): Promise<void>;
  /** Whether not even `--allow-replace` may replace or delete the resource at this address. */
  isIrreplaceable(address: string): boolean;
  /** What those are, as the subject of a sentence. */
  irreplaceable: string;
  /** What applying an export takes, after "with". */
  exportNeeds: string;
  /** Whether resources of this type are replaced and deleted without asking. */
  followsInputs(type: string): boolean;
  /** Whether a change to this argument is meant only for resources that are yet to be made, and so is no surprise. */
  shapesOnlyNew?(type: string, argument: string): boolean;
  /** Whether an error from the provider is worth another attempt. */
  isPassingFault(cause: string): boolean;
  /** What to do about a lasting fault, where the provider's words do not tell. */
  adviceFor?(cause: string): string | undefined;
}

/** One cluster, as one command works on it. */
export interface Installation {
  state: ClusterState;
  platform: Platform;
  userTags: string[];
  terraform(): Promise<Terraform>;
  emit: Emit;
  pacing: Omit<Pace, 'waitingFor'>;
}
