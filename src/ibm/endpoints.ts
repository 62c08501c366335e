import type { PowerVsPlatform } from '../config/types.js';

/** Overrides for IBM's service URLs, keyed by the environment variables that the Terraform provider reads them from. */
export type Endpoints = Partial<Record<`IBMCLOUD_${string}_ENDPOINT`, string>>;

/** By OpenShift's name for a service. The clients of the `versioned` ones do not add the version to the path. */
const variables: Record<string, { variable: keyof Endpoints; versioned?: true }> = {
  CIS: { variable: 'IBMCLOUD_CIS_API_ENDPOINT' },
  COS: { variable: 'IBMCLOUD_COS_ENDPOINT' },
  COSConfig: { variable: 'IBMCLOUD_COS_CONFIG_ENDPOINT', versioned: true },
  DNSServices: { variable: 'IBMCLOUD_PRIVATE_DNS_API_ENDPOINT', versioned: true },
  GlobalCatalog: { variable: 'IBMCLOUD_RESOURCE_CATALOG_API_ENDPOINT' },
  GlobalSearch: { variable: 'IBMCLOUD_GS_API_ENDPOINT' },
  GlobalTagging: { variable: 'IBMCLOUD_GT_API_ENDPOINT' },
  IAM: { variable: 'IBMCLOUD_IAM_API_ENDPOINT' },
  Power: { variable: 'IBMCLOUD_PI_API_ENDPOINT' },
  ResourceController: { variable: 'IBMCLOUD_RESOURCE_CONTROLLER_API_ENDPOINT' },
  ResourceManager: { variable: 'IBMCLOUD_RESOURCE_MANAGEMENT_API_ENDPOINT' },
  VPC: { variable: 'IBMCLOUD_IS_NG_API_ENDPOINT', versioned: true },
};

/** The key management services are left out: only the cluster calls those. */
export function endpointsFor(overrides: PowerVsPlatform['serviceEndpoints']): Endpoints {
  return Object.fromEntries(
    overrides.flatMap(({ name, url }) => {
      const service = variables[name];
      return service ? [[service.variable, new URL(url).origin + (service.versioned ? '/v1' : '')]] : [];
    }),
  );
}

export const storageHost = (region: string, network: 'public' | 'direct'): string =>
  `s3.${network === 'direct' ? 'direct.' : ''}${region}.cloud-object-storage.appdomain.cloud`;

export const gatewayNames = ['iam', 'cos', 'dns', 'rc', 'vpc'] as const;

export interface GatewayTarget {
  name: (typeof gatewayNames)[number];
  /** OpenShift's names for the services at this host. */
  services: string[];
  host: string;
  crn: string;
}

/** The private endpoints that a disconnected cluster calls through gateways. Power VS's own needs none. */
export function gatewayTargets({
  vpcRegion,
  cosRegion,
}: Pick<PowerVsPlatform, 'vpcRegion' | 'cosRegion'>): GatewayTarget[] {
  const crn = (rest: string) => `crn:v1:bluemix:public:${rest}`;
  const at = (service: string, host: string) => ({ host, crn: crn(`${service}:::endpoint:${host}`) });
  return [
    { name: 'iam', services: ['IAM'], ...at('iam-svcs:global', 'private.iam.cloud.ibm.com') },
    { name: 'cos', services: ['COS'], ...at('cloud-object-storage:global', storageHost(cosRegion, 'direct')) },
    {
      name: 'dns',
      services: ['DNSServices'],
      host: 'api.private.dns-svcs.cloud.ibm.com',
      crn: crn('dns-svcs:global::::'),
    },
    {
      name: 'rc',
      services: ['ResourceController', 'ResourceManager'],
      ...at('resource-controller:global', 'private.resource-controller.cloud.ibm.com'),
    },
    { name: 'vpc', services: ['VPC'], ...at(`is:${vpcRegion}`, `${vpcRegion}.private.iaas.cloud.ibm.com`) },
  ];
}
