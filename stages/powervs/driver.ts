import { refuseSharingWithoutWorkspace } from '../../src/config/settings.js';
import type { PowerVsConfig } from '../../src/config/types.js';
import { findApiKey } from '../../src/ibm/credentials.js';
import type { PowerVsFacts } from '../../src/ibm/facts.js';
import { checkNames } from '../../src/ibm/preflight/index.js';
import { providerEnvironment, withoutIbmSettings } from '../../src/ibm/provider.js';
import { once } from '../../src/once.js';
import type { Driver } from '../driver.js';
import { account, apiKeyOf, endpointsOf, logIn, strays } from './account.js';
import { assetRules } from './assets/rules.js';
import type { Session } from './declare.js';
import { powerVs } from './index.js';
import { accountProblemsOf, assetProblemsOf } from './preflight.js';
import { questionnaire } from './questions.js';
import { steps } from './steps.js';
import { refuseUnsupported } from './topologies.js';

export const driver: Driver<PowerVsConfig, PowerVsFacts> = {
  // None of these runs, so none touches its session.
  steps: steps.map((bind) => bind({} as Session)),
  landmarks: {
    machineKind: 'ibm_pi_instance',
    balancerKind: 'ibm_is_lb',
    bootstrapConfigStep: 'upload',
    // The name of a deleted bucket is locked for minutes.
    stepsKeptOnRestart: ['bootstrap-ignition'],
    kindsDeletedOnRestart: ['ibm_pi_instance', 'ibm_pi_volume'],
  },
  questionnaire,
  opensSsh: true,
  describe: ({ platform: { zone } }) => ({ fields: { zone }, place: zone }),
  checkConfig(config, { image }) {
    if (image === 'shared') refuseSharingWithoutWorkspace(config);
  },
  refuseUnsupported,
  assetRules,
  hasAccount(credentials) {
    try {
      return Boolean(findApiKey(credentials));
    } catch {
      return false;
    }
  },
  account,
  strays,

  async bind(setup, assets) {
    const { config, state, settings } = setup;
    const endpoints = endpointsOf(setup, config);
    const session: Session = { config, state, assets, settings, ibm: once(() => logIn(setup, endpoints)) };
    return {
      platform: await powerVs(session),
      terraformEnv: async (users) => ({
        ...withoutIbmSettings(users),
        ...providerEnvironment(apiKeyOf(setup), endpoints),
      }),
      checkNames,
      accountProblems: (installation, work, skipped) => accountProblemsOf(session, installation, work, skipped),
      assetProblems: () => assetProblemsOf(session),
      investigate: async ({ platform }) => (await import('./gather/findings.js')).investigate({ ...session, platform }),
      closeSsh: async (pace) => (await import('./gather/ssh-access.js')).closeSshAccess(session, pace),
    };
  },
};
