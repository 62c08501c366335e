import { regionOf } from './config.js';
import { serviceEndpointsOf } from './endpoints.js';
import type { Inputs } from './lookups.js';

function subnetNames({ config, infraId, lookups, release }: Inputs): string[] {
  const named = config.platform.powervs.vpcSubnets ?? [];
  if (release.minor <= 15) return named.length > 0 ? named : [`vpc-subnet-${infraId}`];
  if (lookups.vpc) return [...named, ...lookups.vpc.subnets.map(({ name }) => name)];
  return regionOf(config).vpcZones.map((zone) => `${infraId}-vpcsubnet-${zone}`);
}

export function cloudProviderConfig(inputs: Inputs): string {
  const { config, infraId, lookups, release } = inputs;
  const platform = config.platform.powervs;
  const override = (service: string) => serviceEndpointsOf(inputs)?.find(({ name }) => name === service)?.url ?? '';
  const provider = {
    accountID: lookups.accountId,
    clusterID: infraId,
    'cluster-default-provider': 'g2',
    region: platform.vpcRegion || regionOf(config).vpcRegion,
    g2Credentials: '/etc/vpc/ibmcloud_api_key',
    g2ResourceGroupName: platform.powervsResourceGroup,
    g2VpcName: lookups.vpc?.name ?? `vpc-${infraId}`,
    g2workerServiceAccountID: lookups.accountId,
    g2VpcSubnetNames: subnetNames(inputs).join(','),
    powerVSCloudInstanceID: platform.serviceInstanceGUID ?? '',
    powerVSCloudInstanceName: platform.serviceInstanceGUID ? '' : `${infraId}-power-iaas`,
    powerVSRegion: platform.region,
    powerVSZone: platform.zone,
    ...(release.minor > 15 && {
      g2EndpointOverride: override('VPC'),
      iamEndpointOverride: override('IAM'),
      powerVSEndpointOverride: override('Power'),
      rcEndpointOverride: override('ResourceController'),
      rmEndpointOverride: override('ResourceManager'),
    }),
  };
  const lines = Object.entries(provider).map(([key, value]) => `${key} = ${value}\n`);
  return `[global]\nversion = 1.1.0\n[kubernetes]\nconfig-file = ""\n[provider]\n${lines.join('')}`;
}
