import { regionNamed } from '../../../src/config/powervs/regions.js';
import type { PowerVsConfig } from '../../../src/config/types.js';
import { ExitCode, InstallerError } from '../../../src/errors.js';
import type { PowerVsFacts } from '../../../src/ibm/facts.js';
import { isSharedImageName } from '../../../src/ibm/shared-image.js';
import { ignitionHash } from '../../../src/openshift/ignition.js';
import { fileIn } from '../../../src/openshift/layout.js';
import { ensureIgnition, ignitionTask, manifestsTask } from '../../asset-tasks.js';
import { endpointNamesIn } from '../assets/read-facts.js';
import { task } from '../declare.js';
import { endpointGatewaysFor, isDisconnected, refuseCutOff } from '../topologies.js';
import type { Cluster } from '../values.js';

export const manifests = task({
  ...manifestsTask,
  inputs: ['resource_group_id', 'private_dns_additions'],
  outputs: ['cluster'],
  async run(_, { assets, config, settings }) {
    const files = await assets.ensureManifests();
    const facts = await assets.factsIn(files);
    refuseCutOff(config, endpointNamesIn(files));
    refuseImageChange(facts, settings.image === 'shared');
    return { cluster: clusterOf(facts, config) };
  },
});

function refuseImageChange({ imageName }: PowerVsFacts, sharesImage: boolean): void {
  if (isSharedImageName(imageName) === sharesImage) return;
  throw new InstallerError(
    ExitCode.config,
    `The manifests name the boot image ${imageName}, so \`image: shared\` cannot be ${sharesImage ? 'added to' : 'left out of'} installer.yaml now.`,
    { next: 'Undo the change, or start again with `installer destroy cluster`.' },
  );
}

export function clusterOf(facts: PowerVsFacts, config: PowerVsConfig): Cluster {
  const { publish, machineNetwork, platform } = config;
  return {
    ...facts,
    publish,
    disconnected: isDisconnected(config),
    endpointGateways: endpointGatewaysFor(config),
    machineNetwork,
    vpcZones: platform.vpcZones,
    cosRegion: platform.cosRegion,
    globalRouting: regionNamed(platform.region)?.vpcRegion !== facts.vpcRegion,
  };
}

export const ignition = task({
  ...ignitionTask,
  inputs: ['cluster', 'operator_key_ids'],
  outputs: ['ignition_hash', 'master_ignition'],
  async run(_, session) {
    const files = await ensureIgnition(session, ['bootstrap', 'cluster']);
    return {
      ignition_hash: ignitionHash(fileIn(files, 'bootstrap.ign')),
      master_ignition: fileIn(files, 'master.ign').toString(),
    };
  },
});
