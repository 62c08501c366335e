import type { Status } from '../engine/status.js';
import { messageOf } from '../errors.js';
import type { Endpoint } from '../surroundings.js';
import type { Pace } from '../wait.js';

export interface Cause {
  problem: string;
  next: string;
}

/** What is known of a bootstrap that has not completed, before the cloud is asked. */
export interface Symptoms {
  stages: Status['stages'];
  /** What the cluster's API says is missing, or why it does not answer. */
  waitingFor: string;
  now: Date;
}

/** A part that could not be read is absent, which is not the same as empty. */
export interface CommonEvidence {
  /** Only if that is soon, or past. */
  certificatesExpire?: Date;
  unreadable: string[];
}

/** The way to the bootstrap machine's SSH. */
export interface SshRoute extends Endpoint {
  /** The control plane's addresses, which the bootstrap machine goes on to. */
  masters: string[];
  /** What to check if the route is dead. */
  advice: string;
  /** Lets this source in. It records what it does under `sshAccessKey` first, for the platform's `closeSsh`. */
  open?(source: string, pace: Pace): Promise<void>;
}

/** What a platform finds in its cloud. */
export interface Findings {
  /** Goes into the bundle as it is, so it holds no secret. */
  evidence: CommonEvidence;
  /** Tables for the summary, by heading. One that could not be read has no rows. */
  sections: Record<string, string[][] | undefined>;
  /** Why bootstrap is not complete, most likely first. */
  causes(symptoms: Symptoms): Cause[];
  /** Throws if there is none. */
  sshRoute(): SshRoute;
}

/** Fills in one part of the evidence, or notes why not: the failure that is being looked into may well break the call. */
export const readerInto =
  <Evidence extends CommonEvidence>(evidence: Evidence) =>
  async <Part extends keyof Evidence & string>(part: Part, get: () => Promise<Evidence[Part]>): Promise<void> => {
    try {
      evidence[part] = await get();
    } catch (error) {
      evidence.unreadable.push(`${part}: ${messageOf(error)}`);
    }
  };
