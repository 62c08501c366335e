import type * as z from 'zod';
import type { CommonConfig, Settings } from '../src/config/types.js';
import type { ClusterSummary } from '../src/engine/clusters.js';
import type { Installation, Platform } from '../src/engine/installation.js';
import type { Kind } from '../src/engine/kinds.js';
import type { Step } from '../src/engine/steps.js';
import type { Findings } from '../src/gather/findings.js';
import type { Assets } from '../src/openshift/assets.js';
import type { Kube } from '../src/openshift/kube.js';
import type { AssetRules } from '../src/openshift/rules.js';
import type { Problem, Work } from '../src/preflight.js';
import type { ClusterState } from '../src/state/cluster-state.js';
import type { Environment, Surroundings } from '../src/surroundings.js';
import type { Terraform } from '../src/terraform/root.js';
import type { Pace } from '../src/wait.js';

/**
 * All that the commands know of a platform. Each has steps called `manifests`, `ignition`, `bootstrap`,
 * `load-balancers` and `cluster`. Loading a driver loads neither CDKTF nor a client.
 */
export interface Driver<Config = CommonConfig, Facts = unknown> {
  /** Every step that any of its clusters has, for names and edges alone. */
  steps: readonly Step[];
  /** Where installer.yaml decides which of them there are. */
  stepsWith?(settings: Settings): readonly Step[];
  landmarks: Landmarks;
  questionnaire: Questionnaire;
  /** The way to its machines' SSH must be opened, which takes `--ssh-from`. */
  opensSsh?: true;
  /** How long openshift-install waits for bootstrap once the API is up, if that is longer than elsewhere. */
  bootstrapLimitMs?: number;

  /** For `validate`: fields for its JSON, and the words after "<domain> in". */
  describe(config: Config): { fields: Record<string, unknown>; place: string };
  /** Throws if the two files, each of them valid, ask for what cannot be built. */
  checkConfig?(config: Config, settings: Settings): void;
  /** Throws if the config asks for what the stacks do not build. Unlike the above, it lets `validate` pass. */
  refuseUnsupported?(config: Config): void;
  /** Those besides the pull secret and the proxy's passwords. */
  secretsIn?(config: Config): string[];
  /** install-config.yaml as our state keeps it. */
  storedCopy?(source: Buffer): Buffer;
  /**
   * The config that the manifests were made from, with what may still change taken from the user's file, in its
   * `document` too. Any other difference is refused by a command that builds, and ignored by the rest.
   */
  amend?(fixed: Config, current: Config): Config;

  assetRules(setup: Setup<Config>): AssetRules<Facts>;
  /** Calls no cloud: offline commands bind too. */
  bind(setup: Setup<Config>, assets: Assets<Facts>): Promise<Binding>;
  /** Whether these name an account, with no config. */
  hasAccount(credentials: Environment): boolean;
  /** For a command that has no cluster's state. `files` reads what the directory has, if that is needed. */
  account(run: Run, files: () => Promise<{ config?: Config | undefined; settings: Settings }>): Account;
  /** What a run that failed before there was an infrastructure ID has left, if anything. */
  strays?(state: ClusterState, start: () => Promise<Run>): Promise<Strays | undefined>;
}

/** What the commands look for by name, to tell how far bootstrap has come and to start it again. */
export interface Landmarks {
  machineKind: string;
  balancerKind: string;
  /** The step that puts bootstrap.ign where the bootstrap machine gets it. */
  bootstrapConfigStep: string;
  /** The steps of the bootstrap stage that `--restart-bootstrap` leaves alone. */
  stepsKeptOnRestart: string[];
  /** The kinds of that stage that it deletes. */
  kindsDeletedOnRestart: string[];
}

/** One run of a command. */
export interface Run {
  /** The install directory, which need not exist. */
  dir: string;
  surroundings: Surroundings;
  signal: AbortSignal;
  pacing: Installation['pacing'];
  say(level: 'debug' | 'info' | 'warn', message: string): void;
  /** Finds the engine. `envFrom` is as `Binding.terraformEnv`. */
  terraform(envFrom: (users: Environment) => Promise<Environment>): Promise<Terraform>;
  /** Keeps these out of all output. */
  conceal(...secrets: string[]): void;
  /** Runs when the command ends, however it does, and after `signal` has aborted. */
  defer(cleanUp: () => void | Promise<void>): void;
}

export interface Setup<Config> extends Run {
  config: Config;
  settings: Settings;
  state: ClusterState;
}

/** A driver, bound to one cluster. */
export interface Binding {
  platform: Platform;
  /** Terraform's environment, from the user's: less what would mislead the providers, and with the credentials. */
  terraformEnv(users: Environment): Promise<Environment>;
  /** For `--skip-check`. */
  checkNames: readonly string[];
  /** Logs in, and runs the checks that are not `skipped`: none, if there is nothing to create. Changes nothing. */
  accountProblems(installation: Installation, work: Work, skipped: readonly string[]): Promise<Problem[]>;
  /** What is wrong with the config and the assets, whatever the account. */
  assetProblems?(): Promise<Problem[]>;
  /**
   * Does what the cluster needs of us while it comes up, and returns once it needs no more. The wait for bootstrap
   * stops it through `pace.signal`. The wait for the install waits for it.
   */
  attend?: { name: string; run(installation: Installation, kube: Kube, pace: Pace): Promise<void> };
  /** Reads the cloud for `gather bootstrap`. Nothing if nothing has been built. */
  investigate(installation: Installation): Promise<Findings | undefined>;
  /** Undoes as much of a route's `open` as was done. Only where routes must be opened. */
  closeSsh?(pace: Pace): Promise<void>;
}

export interface Account {
  listClusters(): Promise<ClusterSummary[]>;
  /** A cluster that is known only by its infrastructure ID, and perhaps its metadata.json. Checks access first. */
  remainsOf(infraId: string, metadata?: { path: string; content: Buffer }): Promise<Remains>;
}

export interface Remains {
  kinds: Kind[];
  /** Ends the sentence "Nothing of the cluster is left in". */
  place: string;
}

export interface Strays {
  kinds: Kind[];
  /** Such as "additions to the private DNS". */
  what: string;
  forget(): Promise<void>;
}

export interface Question {
  label: string;
  /** What the answer must be, or the content of the file that it names. */
  schema: z.ZodType<string>;
  isFile?: true;
}

/** What the account has to choose from. */
export interface Offer {
  list(run: Run): Promise<string[]>;
  ifNone: string;
}

/** What `create install-config` asks besides the name, the base domain, the SSH key and the pull secret. */
export interface Questionnaire {
  /** By their flags' names in camel case, in the order that they are asked. The registry declares the flags. */
  questions: Record<string, Question>;
  /** By a question's name, the common ones too. */
  offers?: Record<string, Offer>;
  /** The rest of install-config.yaml: `platform`, the pools, `networking` and the like. */
  fields(answers: Record<string, string>): Record<string, unknown>;
  /** The text of a first installer.yaml, where the platform cannot do without one. */
  settings?(answers: Record<string, string>): string;
}
