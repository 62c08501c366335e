import { regionOf } from './config.js';
import type { Inputs } from './lookups.js';

/** The endpoints that the cluster is told to call: the user's and, from 4.19, private ones where it is disconnected. */
export function serviceEndpointsOf({ config, release }: Inputs): { name: string; url: string }[] | undefined {
  const { serviceEndpoints, vpcRegion = regionOf(config).vpcRegion } = config.platform.powervs;
  if (release.minor <= 15) return undefined;
  const mirrored = config.imageDigestSources?.length || config.imageContentSources?.length;
  if (config.publish !== 'Internal' || !mirrored || release.minor < 19) return serviceEndpoints;
  const urls = {
    COS: `https://s3.direct.${regionOf(config).cosRegion}.cloud-object-storage.appdomain.cloud`,
    DNSServices: 'https://api.private.dns-svcs.cloud.ibm.com/v1',
    IAM: 'https://private.iam.cloud.ibm.com',
    Power: `https://private.${vpcRegion}.power-iaas.cloud.ibm.com`,
    ResourceController: 'https://private.resource-controller.cloud.ibm.com',
    ResourceManager: 'https://private.resource-controller.cloud.ibm.com',
    VPC: `https://${vpcRegion}.private.iaas.cloud.ibm.com`,
    ...Object.fromEntries(serviceEndpoints?.map(({ name, url }) => [name, url]) ?? []),
  };
  return Object.entries(urls).map(([name, url]) => ({ name, url }));
}
