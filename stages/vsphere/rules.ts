import { withLogin } from '../../src/config/vsphere/changes.js';
import { architecture } from '../../src/config/vsphere/schema.js';
import type { VsphereConfig } from '../../src/config/vsphere/types.js';
import { withoutDnsSettings } from '../../src/dns/provider.js';
import type { AssetRules } from '../../src/openshift/rules.js';
import { withoutVsphereSettings } from '../../src/vsphere/provider.js';
import type { Setup } from '../driver.js';
import { readFacts, refuseMachines, type VsphereFacts, withoutMachines } from './facts.js';
import { loginFrom, loginInConfig } from './login.js';

export function assetRules(setup: Setup<VsphereConfig>): AssetRules<VsphereFacts> {
  const { config } = setup;
  const { PHPIPAM_TOKEN: _, ...env } = withoutDnsSettings(withoutVsphereSettings(setup.surroundings.env));
  return {
    title: 'vSphere',
    architecture,
    env,
    document: async () => withLogin(config, loginFrom(setup, loginInConfig(config))).document,
    readFacts: (manifests) => readFacts(manifests, config),
    adjust: withoutMachines,
    checkUsersIgnition: refuseMachines,
  };
}
