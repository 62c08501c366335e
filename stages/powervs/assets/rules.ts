import { join } from 'node:path';
import type { PowerVsConfig } from '../../../src/config/types.js';
import { ExitCode, InstallerError, listed } from '../../../src/errors.js';
import { writePrivate } from '../../../src/files.js';
import type { PowerVsFacts } from '../../../src/ibm/facts.js';
import { withoutIbmSettings } from '../../../src/ibm/provider.js';
import { sharedImageName, withImageRenamed } from '../../../src/ibm/shared-image.js';
import { loadBundle } from '../../../src/openshift/files.js';
import { assetKeys } from '../../../src/openshift/layout.js';
import type { AssetRules } from '../../../src/openshift/rules.js';
import type { Setup } from '../../driver.js';
import { apiKeyOf } from '../account.js';
import { hasOperatorSecrets, missingOperatorSecrets, withOperatorSecrets } from './operator-secrets.js';
import { readFacts } from './read-facts.js';

export function assetRules(setup: Setup<PowerVsConfig>): AssetRules<PowerVsFacts> {
  const { config, settings, state, surroundings } = setup;
  return {
    title: 'Power VS',
    architecture: 'ppc64le',
    env: { ...withoutIbmSettings(surroundings.env), ...surroundings.endpoints },
    readFacts: (manifests, stream) => readFacts(manifests, stream, config),

    // It prefers its credentials file to the environment, writes the key back there, and prompts for what is missing.
    async credentials(folder) {
      const path = join(folder, 'credentials.json');
      const { userId: id = 'installer', region, zone, resourceGroup: resourcegroup } = config.platform;
      await writePrivate(path, JSON.stringify({ id, apikey: apiKeyOf(setup), region, zone, resourcegroup }));
      return { POWERVS_AUTH_FILEPATH: path };
    },

    adjust(manifests, { imageName, bootImage }, { inIgnition }) {
      const shared = sharedImageName(bootImage);
      if (settings.image !== 'shared' || imageName === shared) return manifests;
      if (!inIgnition) return new Map([...manifests, ...withImageRenamed(manifests, imageName, shared)]);
      throw new InstallerError(
        ExitCode.config,
        `installer.yaml has \`image: shared\`, but bootstrap.ign names ${imageName}.`,
        { next: 'Remove the setting, or start from the manifests or from install-config.yaml.' },
      );
    },

    async forIgnition(manifests) {
      if (hasOperatorSecrets(manifests)) return manifests;
      const minted = await loadBundle(state.store, assetKeys.operatorSecrets);
      if (minted) return withOperatorSecrets(manifests, minted);
      throw new InstallerError(ExitCode.config, "The manifests no longer have the operators' secrets.", {
        next: 'Run ccoctl again.',
      });
    },

    checkUsersIgnition(manifests) {
      const secrets = missingOperatorSecrets(manifests);
      if (secrets.length === 0) return;
      throw new InstallerError(
        ExitCode.config,
        listed("bootstrap.ign lacks the operators' secrets, without which no node starts:", secrets),
        {
          next: 'Run ccoctl before `openshift-install create ignition-configs`, or start from install-config.yaml alone.',
        },
      );
    },
  };
}
