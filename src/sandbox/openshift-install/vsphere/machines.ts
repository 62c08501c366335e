import type { Inputs, PlatformParts, Role } from '../assets.js';
import { masterNames } from '../machines.js';
import type { Config, Pool } from './config.js';
import type { FailureDomain } from './schema.js';

export const folderOf = ({ infraId }: Inputs<Config>, { topology }: FailureDomain): string =>
  topology.folder || `/${topology.datacenter}/vm/${infraId}`;

/** The one that upstream's own `create cluster` would import, unless the config names one. */
export const templateOf = ({ infraId }: Inputs<Config>, { name, topology }: FailureDomain): string =>
  topology.template || `${infraId}-rhcos-${name}`;

function sizeOf({ config }: Inputs<Config>, pool: Pool) {
  const { defaultMachinePlatform, failureDomains } = config.platform.vsphere;
  const size = { ...defaultMachinePlatform, ...pool.platform.vsphere };
  const named = size.zones?.flatMap((zone) => failureDomains.filter(({ name }) => name === zone));
  return {
    domains: named?.length ? named : failureDomains,
    numCPUs: size.cpus || 4,
    numCoresPerSocket: size.coresPerSocket || 4,
    memoryMiB: size.memoryMB || 16384,
    diskGiB: size.osDisk?.diskSizeGB || 120,
  };
}

/** One for each failure domain of the pool. */
function providerSpecs(inputs: Inputs<Config>, role: Role, pool: Pool): object[] {
  const { domains, ...size } = sizeOf(inputs, pool);
  return domains.map((domain) => {
    const {
      datacenter,
      datastore,
      computeCluster,
      resourcePool = `${computeCluster}/Resources`,
      networks,
    } = domain.topology;
    return {
      apiVersion: 'machine.openshift.io/v1beta1',
      kind: 'VSphereMachineProviderSpec',
      metadata: { creationTimestamp: null },
      userDataSecret: { name: `${role}-user-data` },
      credentialsSecret: { name: 'vsphere-cloud-credentials' },
      template: templateOf(inputs, domain),
      snapshot: '',
      network: { devices: networks.map((networkName) => ({ networkName })) },
      workspace: { server: domain.server, datacenter, datastore, folder: folderOf(inputs, domain), resourcePool },
      ...size,
    };
  });
}

export function machineParts(
  inputs: Inputs<Config>,
): Pick<PlatformParts, 'masters' | 'controlPlaneSet' | 'machineSets'> {
  const { config, infraId, release } = inputs;
  const specs = providerSpecs(inputs, 'master', config.controlPlane);
  const vsphere = sizeOf(inputs, config.controlPlane).domains.map(({ name }) => ({ name }));
  const placeless = { ...specs[0], template: '', network: { devices: null }, workspace: {} };
  return {
    masters: masterNames(inputs).flatMap((_name, index) => specs[index % specs.length] ?? []),
    controlPlaneSet:
      release.minor >= 16 ? { providerSpec: placeless, failureDomains: { platform: 'VSphere', vsphere } } : undefined,
    machineSets: config.compute.flatMap((pool) =>
      providerSpecs(inputs, 'worker', pool).map((providerSpec, index, { length }) => ({
        name: `${infraId}-${pool.name}-${index}`,
        replicas: Math.floor(pool.replicas / length) + (index < pool.replicas % length ? 1 : 0),
        providerSpec,
      })),
    ),
  };
}
