import type { PowerVsConfig, Settings } from '../../src/config/types.js';
import { type Build, stepsOver } from '../../src/engine/steps.js';
import type { IbmCloud } from '../../src/ibm/cloud.js';
import type { PowerVsFacts } from '../../src/ibm/facts.js';
import type { Assets } from '../../src/openshift/assets.js';
import type { ClusterState } from '../../src/state/cluster-state.js';
import type { Values } from './values.js';

/** What the steps work with. */
export interface Session {
  config: PowerVsConfig;
  state: ClusterState;
  assets: Assets<PowerVsFacts>;
  settings: Settings;
  ibm(): Promise<IbmCloud>;
}

export const { stack, task } = stepsOver<Values, Session>();

/** A stack's resources, from the values that it takes to those that it gives. */
export type Resources<Takes extends keyof Values, Gives extends keyof Values> = Build<
  Pick<Values, Takes>,
  Pick<Values, Gives>
>;
