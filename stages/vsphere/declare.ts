import type { Settings } from '../../src/config/types.js';
import type { VsphereConfig } from '../../src/config/vsphere/types.js';
import type { Installation } from '../../src/engine/installation.js';
import { type Build, stepsOver } from '../../src/engine/steps.js';
import type { Assets } from '../../src/openshift/assets.js';
import type { ClusterState } from '../../src/state/cluster-state.js';
import type { Environment, Surroundings } from '../../src/surroundings.js';
import type { Login } from '../../src/vsphere/api/transport.js';
import type { Trust } from '../../src/vsphere/trust.js';
import type { Vcenter } from '../../src/vsphere/vcenter.js';
import type { Run } from '../driver.js';
import type { VsphereFacts } from './assets/read-facts.js';
import type { Values } from './values.js';

export interface VcenterAccess {
  login(): Promise<Login>;
  trust(): Promise<Trust>;
  vcenter(): Promise<Vcenter>;
}

/** What it takes to reach vCenter, DNS, phpIPAM and the balancer. A command with no cluster's state has this much. */
export interface Services
  extends VcenterAccess,
    Pick<Surroundings, 'env' | 'dnsServer'>,
    Pick<Installation, 'terraform' | 'pacing'> {
  config: VsphereConfig;
  settings: Settings;
  /** From the user's environment: less what would mislead the providers, and with the credentials. */
  terraformEnv(users: Environment): Promise<Environment>;
  say: Run['say'];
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
