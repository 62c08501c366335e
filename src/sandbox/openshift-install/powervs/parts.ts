import { type Inputs as CommonInputs, type Files, manifest, type PlatformParts, type Role } from '../assets.js';
import { masterNames } from '../machines.js';
import { cloudProviderConfig } from './cloud-config.js';
import { renderClusterApi } from './cluster-api.js';
import type { Config } from './config.js';
import { loadApiKey } from './credentials.js';
import { serviceEndpointsOf } from './endpoints.js';
import { type Inputs, lookUp, preparePrivateDns } from './lookups.js';
import { providerSpec, sizeOf } from './machines.js';
import { endpointOf, Rest } from './rest.js';

export async function powerParts(common: CommonInputs<Config>, env: NodeJS.ProcessEnv): Promise<PlatformParts> {
  const { config, release, infraId } = common;
  endpointOf(env, 'IAM_API');
  const rest = await Rest.login(env, loadApiKey(env, config));
  const lookups = await lookUp(rest, config);
  const inputs = { ...common, lookups };
  const { region, zone, powervsResourceGroup: resourceGroup } = config.platform.powervs;
  const external = config.publish === 'External';
  const serviceEndpoints = serviceEndpointsOf(inputs);
  const crnField = external ? 'cisInstanceCRN' : 'dnsInstanceCRN';
  const dnsZone = { id: lookups.zone.id };
  const master = providerSpec(inputs, 'master', config.controlPlane);

  async function clusterApi(): Promise<Files> {
    if (!external) await preparePrivateDns(rest, lookups);
    return renderClusterApi(inputs);
  }

  return {
    type: 'PowerVS',
    platformSpec: serviceEndpoints && { serviceEndpoints },
    platformStatus: { region, zone, resourceGroup, serviceEndpoints, [crnField]: lookups.zone.instanceCrn },
    cloudProviderConfig: cloudProviderConfig(inputs),
    redacted: config.platform,
    dnsZones: { privateZone: dnsZone, publicZone: external ? dnsZone : undefined },
    manifests: routingViaHost(config),
    masters: masterNames(inputs).map(() => master),
    controlPlaneSet: { providerSpec: master },
    machineSets: config.compute.map((pool) => ({
      name: `${infraId}-${pool.name}`,
      replicas: pool.replicas,
      providerSpec: providerSpec(inputs, 'worker', pool),
    })),
    kernelArguments: (role) => kernelArguments(inputs, role),
    metadata: metadata(inputs),
    clusterApi: release.minor >= 17 ? clusterApi : undefined,
  };
}

function routingViaHost({ networking: { networkType } }: Config): Files {
  return {
    'manifests/cluster-network-03-config.yml': manifest(
      'operator.openshift.io/v1',
      'Network',
      { name: 'cluster' },
      {
        spec: {
          defaultNetwork: { type: networkType, ovnKubernetesConfig: { gatewayConfig: { routingViaHost: true } } },
        },
      },
    ),
  };
}

function kernelArguments(inputs: Inputs, role: Role): Record<string, string[]> {
  const pool = role === 'master' ? inputs.config.controlPlane : inputs.config.compute[0];
  const smtLevel = pool && sizeOf(inputs, pool).smtLevel;
  return {
    multipath: ['rd.multipath=default', 'root=/dev/disk/by-label/dm-mpath-root'],
    ...(smtLevel && { powersmt: [`smt-enabled=${smtLevel}`] }),
  };
}

function metadata({ config, release, lookups }: Inputs): object {
  const platform = config.platform.powervs;
  const external = config.publish === 'External';
  return {
    powervs: {
      BaseDomain: config.baseDomain,
      cisInstanceCRN: external ? lookups.zone.instanceCrn : '',
      dnsInstanceCRN: external ? '' : lookups.zone.instanceCrn,
      powerVSResourceGroup: platform.powervsResourceGroup,
      region: platform.region,
      vpcRegion: platform.vpcRegion ?? '',
      zone: platform.zone,
      serviceInstanceGUID: platform.serviceInstanceGUID ?? '',
      ...(release.minor > 15 && {
        serviceEndpoints: platform.serviceEndpoints?.length ? platform.serviceEndpoints : undefined,
        transitGatewayName: platform.tgName ?? '',
        vpcName: platform.vpcName ?? '',
      }),
    },
  };
}
