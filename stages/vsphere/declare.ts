import type { Settings } from '../../src/config/types.js';
import type { VsphereConfig } from '../../src/config/vsphere/types.js';
import type { Installation } from '../../src/engine/installation.js';
import { type Build, stepsOver } from '../../src/engine/steps.js';
import type { Assets } from '../../src/openshift/assets.js';
import type { ClusterState } from '../../src/state/cluster-state.js';
import type { Surroundings } from '../../src/surroundings.js';
import type { VsphereFacts } from './facts.js';
import type { Values } from './values.js';

/** What it takes to reach DNS, phpIPAM and the balancer. A command that has no cluster's state has this much. */
export interface Services extends Pick<Surroundings, 'env' | 'dnsServer'>, Pick<Installation, 'terraform' | 'pacing'> {
  config: VsphereConfig;
  settings: Settings;
  /** PEM certificates to trust besides those that count anyway. */
  authorities: string[];
  say(level: 'info' | 'warn', message: string): void;
  /** Throws if it is not set. */
  dnsKeySecret(): string;
  /** Throws if it is not set. */
  phpipamToken(): string;
}

/** What the steps work with. */
export interface Session extends Services {
  state: ClusterState;
  assets: Assets<VsphereFacts>;
}

export const { stack, task } = stepsOver<Values, Session>();

/** A stack's resources, from the values that it takes to those that it gives. */
export type Resources<Takes extends keyof Values, Gives extends keyof Values> = Build<
  Pick<Values, Takes>,
  Pick<Values, Gives>
>;
