import { amend, secretsIn, storedCopy } from '../../src/config/vsphere/changes.js';
import type { VsphereConfig } from '../../src/config/vsphere/types.js';
import { machineKind } from '../../src/vsphere/names.js';
import { vcenterChecks } from '../../src/vsphere/preflight/index.js';
import { minutes } from '../../src/wait.js';
import type { Driver } from '../driver.js';
import { account } from './access/account.js';
import { loginFrom, loginInConfig, loginInManifests, serverOf } from './access/login.js';
import { servicesOf, vcenterAccess } from './access/services.js';
import type { VsphereFacts } from './assets/read-facts.js';
import { assetRules } from './assets/rules.js';
import type { Session } from './declare.js';
import { vsphere } from './index.js';
import { networkChecks } from './network/index.js';
import { questionnaire } from './questions.js';
import { stepsOf } from './steps.js';

export const driver: Driver<VsphereConfig, VsphereFacts> = {
  // None of these runs, so none needs its session.
  steps: stepsOf({} as Session),
  stepsWith: (settings) => stepsOf({ settings } as Session),
  landmarks: {
    machineKind,
    balancerKind: machineKind,
    bootstrapConfigStep: 'bootstrap-source',
    stepsKeptOnRestart: ['bootstrap-record'],
    kindsDeletedOnRestart: [machineKind],
  },
  questionnaire,
  bootstrapLimitMs: minutes(60),
  describe: (config) => ({ fields: { vcenter: serverOf(config) }, place: `vCenter ${serverOf(config)}` }),
  secretsIn,
  storedCopy,
  amend,
  assetRules,
  hasAccount: ({ VSPHERE_SERVER }) => Boolean(VSPHERE_SERVER),
  account,

  async bind(setup, assets) {
    const { config, settings, state } = setup;
    const access = vcenterAccess(setup, settings, async () =>
      loginFrom(setup, loginInConfig(config), loginInManifests(await assets.peekManifests(), config)),
    );
    const session: Session = { ...servicesOf(setup, config, settings, access), state, assets };
    return {
      platform: vsphere(session),
      terraformEnv: session.terraformEnv,
      checkNames: Object.keys({ ...vcenterChecks, ...networkChecks(session) }),
      accountProblems: async (_, work, skipped) =>
        (await import('./preflight.js')).accountProblemsOf(session, work, skipped),
      attend: {
        name: 'admit-nodes',
        run: async (_, kube, pace) => (await import('./tasks/admit-nodes.js')).admitOurNodes(session, kube, pace),
      },
      investigate: async () => (await import('./gather/findings.js')).investigate(session),
    };
  },
};
