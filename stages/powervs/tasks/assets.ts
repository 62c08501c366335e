import { regionNamed } from '../../../src/config/regions.js';
import type { InstallConfig } from '../../../src/config/types.js';
import { ExitCode, InstallerError } from '../../../src/errors.js';
import type { PowerVsFacts } from '../../../src/openshift/facts.js';
import { ignitionHash } from '../../../src/openshift/ignition.js';
import { fileIn } from '../../../src/openshift/layout.js';
import { endpointNamesIn } from '../../../src/openshift/read-facts.js';
import { isSharedImageName } from '../../../src/openshift/shared-image.js';
import { task } from '../declare.js';
import { endpointGatewaysFor, isDisconnected, refuseCutOff } from '../topologies.js';
import type { Cluster } from '../values.js';

export const manifests = task({
  name: 'manifests',
  description: 'Make the manifests, which fix the infrastructure ID',
  always: true,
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

export function clusterOf(facts: PowerVsFacts, config: InstallConfig): Cluster {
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
  name: 'ignition',
  description: 'Make the Ignition configs (`installer create ignition-configs`). Their certificates last 24 hours',
  always: true,
  inputs: ['cluster', 'operator_key_ids'],
  outputs: ['ignition_hash', 'master_ignition'],
  async run(_, { assets, state }) {
    const inUse = Boolean((await state.record('bootstrap')) ?? (await state.record('cluster')));
    const files = await assets.ensureIgnition({ inUse });
    return {
      ignition_hash: ignitionHash(fileIn(files, 'bootstrap.ign')),
      master_ignition: fileIn(files, 'master.ign').toString(),
    };
  },
});
