import type { VsphereConfig } from '../../../src/config/vsphere/types.js';
import { loginInMetadata } from '../../../src/vsphere/metadata.js';
import type { Driver } from '../../driver.js';
import { checkNetworkSecrets, networkKinds } from '../network/index.js';
import { loginFrom, loginInConfig } from './login.js';
import { servicesOf, vcenterAccess } from './services.js';

export const account: Driver<VsphereConfig>['account'] = (run, files) => ({
  async listClusters() {
    const { config, settings } = await files();
    const { vcenter } = vcenterAccess(run, settings, async () => loginFrom(run, config && loginInConfig(config)));
    return (await import('../../../src/vsphere/clusters.js')).listClusters(await vcenter());
  },

  async remainsOf(infraId, metadata) {
    const { config, settings } = await files();
    const inMetadata = metadata && loginInMetadata(metadata.content, metadata.path);
    // metadata.json has no port.
    const { VSPHERE_SERVER: server = '' } = run.surroundings.credentials;
    const withPort = server.startsWith(`${inMetadata?.server}:`) ? { server } : undefined;
    const login = loginFrom(run, config && loginInConfig(config), withPort, inMetadata);
    const access = vcenterAccess(run, settings, async () => login);
    const vcenter = await access.vcenter();
    await vcenter.login();
    const kinds = (await import('../../../src/vsphere/kinds/index.js')).vsphereKinds(vcenter, { infraId });
    const place = `vCenter ${login.server}`;
    if (!config || !settings.vsphere) {
      const where = "the cluster's install-config.yaml and installer.yaml";
      const next = 'To remove them, put both files there and run the same command again.';
      run.say(
        'warn',
        `Without ${where} in ${run.dir}, its DNS records and addresses cannot be found, and stay. ${next}`,
      );
      return { kinds, place };
    }
    const services = servicesOf(run, config, settings, access);
    checkNetworkSecrets(services);
    return { kinds: [...kinds, ...(await networkKinds(services, infraId))], place };
  },
});
