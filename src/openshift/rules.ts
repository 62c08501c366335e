import type { Environment } from '../surroundings.js';
import type { Files } from './files.js';

/** What a platform asks of openshift-install. */
export interface ProgramRules {
  /** The platform's name in messages. */
  title: string;
  /** As OpenShift writes it, such as amd64. A multi release does too. */
  architecture: string;
  env: Environment;
  /** Writes what one run needs to log in to a private folder, and gives the variables that lead to it. */
  credentials?(folder: string): Promise<Environment>;
}

/** What a platform asks of the manifests and Ignition. `Facts` is what those ask of the infrastructure in turn. */
export interface AssetRules<Facts> extends ProgramRules {
  /** The install-config for openshift-install, where it needs more than the config's `document`. */
  document?(): Promise<Record<string, unknown>>;
  /** `stream` is the release's list of boot images. Throws if the manifests cannot be used. */
  readFacts(manifests: Files, stream: unknown): Facts;
  /** New manifests as they are to be kept. Those `inIgnition` are from the user's bootstrap.ign, and cannot change. */
  adjust?(manifests: Files, facts: Facts, how: { inIgnition: boolean }): Files;
  /** The manifests that Ignition is made from, where those differ from the ones that are kept and shown. */
  forIgnition?(manifests: Files): Promise<Files>;
  /** Throws if a bootstrap.ign that the user made, which holds these manifests, cannot give a cluster. */
  checkUsersIgnition?(manifests: Files): void;
}
