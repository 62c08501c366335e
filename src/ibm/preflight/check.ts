import type { InstallConfig } from '../../config/types.js';
import { ExitCode, InstallerError } from '../../errors.js';
import type { PowerVsFacts } from '../../openshift/facts.js';
import type { Borrowed } from '../borrowed.js';
import type { IbmCloud } from '../cloud.js';

/** The cluster that is about to be built, or built further. */
export interface Subject {
  config: InstallConfig;
  /** Absent until there are manifests. */
  facts?: PowerVsFacts | undefined;
  /** The stacks that this command applies for the first time. They need access and quota. */
  applying: readonly string[];
  /** The stacks that the config must suit: all of them while it can still be changed, and later those above. */
  planned: readonly string[];
  /** The names of the DNS records that are this cluster's. */
  ownRecords(): Promise<string[]>;
}

export interface Context extends Subject {
  cloud: IbmCloud;
  /** Until there are manifests nothing bears our names, and the cluster's name stands in. */
  infraId: string;
  groupId(): Promise<string>;
  borrowed(): Promise<Borrowed>;
}

/** Only what is certain is a refusal. */
export interface Problem {
  level: 'refusal' | 'warning';
  message: string;
}

export type Check = (context: Context) => Promise<Problem[]>;

export const refusal = (setting: string, problem: string): Problem => ({
  level: 'refusal',
  message: `${setting}: ${problem}`,
});
export const warning = (setting: string, problem: string): Problem => ({
  ...refusal(setting, problem),
  level: 'warning',
});

/** A look-up that finds the config wrong is a refusal. One that gets no answer is a warning. */
export function problemFrom(check: string, error: unknown): Problem {
  if (!(error instanceof InstallerError)) throw error;
  if (error.exitCode !== ExitCode.config) return warning(`Could not check ${check}`, error.message);
  return { level: 'refusal', message: [error.message, error.next].filter(Boolean).join('\n') };
}

export const includesAny = (stacks: readonly string[], ...names: string[]): boolean =>
  names.some((name) => stacks.includes(name));
