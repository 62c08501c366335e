import { parse as parseIni } from 'ini';
import * as z from 'zod';
import type { Blueprint as Common, Manifests } from '../blueprint.js';
import { BootFailure } from '../ignition.js';

const reference = z.object({ id: z.string(), name: z.string(), regex: z.string() }).partial();
export type Reference = z.infer<typeof reference>;

const providerSpec = z.object({
  serviceInstance: reference,
  image: reference,
  network: reference,
  keyPairName: z.string(),
  userDataSecret: z.object({ name: z.string() }),
  systemType: z.string(),
  processorType: z.string(),
  processors: z.coerce.number(),
  memoryGiB: z.number(),
  loadBalancers: z.array(z.object({ name: z.string() })).default([]),
});

const infrastructureStatus = z.object({
  platformStatus: z.object({
    powervs: z.object({
      region: z.string(),
      zone: z.string(),
      resourceGroup: z.string(),
      cisInstanceCRN: z.string().optional(),
      dnsInstanceCRN: z.string().optional(),
      serviceEndpoints: z.array(z.object({ name: z.string(), url: z.string() })).optional(),
    }),
  }),
});
const dnsSpec = z.object({ privateZone: z.object({ id: z.string() }) });
const proxyStatus = z.object({ httpsProxy: z.string().optional(), noProxy: z.string().optional() });
const cloudConfig = z.object({
  g2ResourceGroupName: z.string(),
  g2VpcName: z.string(),
  g2VpcSubnetNames: z.string(),
  powerVSCloudInstanceID: z.string(),
  powerVSCloudInstanceName: z.string(),
});

/** The secret that each operator takes its API key from. */
export const operatorSecrets = {
  'cloud-controller-manager': 'openshift-cloud-controller-manager/ibm-cloud-credentials',
  'machine-api': 'openshift-machine-api/powervs-credentials',
  ingress: 'openshift-ingress-operator/cloud-credentials',
  'image-registry': 'openshift-image-registry/installer-cloud-credentials',
  storage: 'openshift-cluster-csi-drivers/ibm-powervs-cloud-credentials',
};
export type OperatorName = keyof typeof operatorSecrets;

export type MachineTemplate = z.infer<typeof providerSpec> & { userData: string };
export type Blueprint = ReturnType<typeof describe>;

export function describe(common: Common, manifests: Manifests) {
  const [, homeless] =
    Object.entries(operatorSecrets).find(
      ([operator, path]) => common.absent.includes(operator) && manifests.find('Secret', path),
    ) ?? [];
  if (homeless) throw new BootFailure(`the secret ${homeless} cannot be created: its namespace is not installed`);
  return {
    ...common,
    ...manifests.machines(providerSpec),
    internal: manifests.installConfig(z.object({ publish: z.string().optional() })).publish === 'Internal',
    platform: infrastructureStatus.parse(manifests.one('Infrastructure', 'cluster').status).platformStatus.powervs,
    proxy: proxyStatus.parse(manifests.find('Proxy', 'cluster')?.status ?? {}),
    zoneId: dnsSpec.parse(manifests.one('DNS', 'cluster').spec).privateZone.id,
    cloudConfig: cloudConfig.parse(
      parseIni(manifests.setting('openshift-config/cloud-provider-config', 'config')).provider,
    ),
    /** By the secret's namespace/name. */
    apiKeys: Object.fromEntries(
      Object.values(operatorSecrets).map((path) => [path, manifests.secret(path, 'ibmcloud_api_key')]),
    ),
  };
}
