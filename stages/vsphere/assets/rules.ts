import { architecture } from '../../../src/config/vsphere/schema.js';
import type { VsphereConfig } from '../../../src/config/vsphere/types.js';
import { withoutDnsSettings } from '../../../src/dns/provider.js';
import { withoutToken } from '../../../src/ipam/token.js';
import type { AssetRules } from '../../../src/openshift/rules.js';
import { withoutVsphereSettings } from '../../../src/vsphere/provider.js';
import type { Setup } from '../../driver.js';
import { loginFrom, loginInConfig } from '../access/login.js';
import { vcenterAccess } from '../access/services.js';
import { domainsInUse } from '../tasks/placement.js';
import { exactDocument } from './document.js';
import { readFacts, refuseMachines, type VsphereFacts, withoutMachines } from './read-facts.js';

export function assetRules(setup: Setup<VsphereConfig>): AssetRules<VsphereFacts> {
  const { config, settings } = setup;
  const env = withoutToken(withoutDnsSettings(withoutVsphereSettings(setup.surroundings.env)));
  return {
    title: 'vSphere',
    architecture,
    env,
    async document() {
      const { login, vcenter } = vcenterAccess(setup, settings, async () => loginFrom(setup, loginInConfig(config)));
      const { locate } = await import('../../../src/vsphere/placement.js');
      return exactDocument(config, await login(), await locate(await vcenter(), domainsInUse(config, settings)));
    },
    readFacts: (manifests) => readFacts(manifests, config),
    adjust: withoutMachines,
    checkUsersIgnition: refuseMachines,
  };
}
