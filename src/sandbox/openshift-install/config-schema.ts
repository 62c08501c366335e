import * as z from 'zod';

export const text = z.string().optional();
export const opaque = z.unknown().optional();
export const required = z.string('Required value').min(1, 'Required value');

export const poolSchema = (name: string) =>
  z.object({
    name: z.string().default(name),
    replicas: z.int().min(0).default(3),
    architecture: text,
    hyperthreading: z.enum(['Enabled', 'Disabled']).default('Enabled'),
    fencing: opaque,
    diskSetup: opaque,
    management: opaque,
  });

const clusterNetwork = z.array(
  z.object({ cidr: required, hostPrefix: z.int().optional(), hostSubnetLength: z.int().optional() }),
);
const mirrors = z.array(z.object({ source: required, mirrors: z.array(z.string()).optional(), sourcePolicy: text }));

/** The fields of upstream's InstallConfig type that all platforms share. */
export const commonSchema = z.object({
  apiVersion: z.enum(['v1', 'v1beta3', 'v1beta4']),
  kind: text,
  metadata: z.object({
    name: required.max(54).regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/, 'must be a lowercase RFC 1123 subdomain'),
    namespace: text,
    creationTimestamp: opaque,
    labels: opaque,
    annotations: opaque,
  }),
  baseDomain: required,
  pullSecret: required,
  sshKey: text,
  publish: z.enum(['External', 'Internal']).default('External'),
  controlPlane: poolSchema('master').prefault({}),
  compute: z.array(poolSchema('worker')).prefault([{}]),
  networking: z
    .object({
      networkType: text,
      machineNetwork: z.array(z.object({ cidr: required })).optional(),
      clusterNetwork: clusterNetwork.optional(),
      serviceNetwork: z.array(z.string()).optional(),
      ovnKubernetesConfig: opaque,
      type: text,
      machineCIDR: text,
      serviceCIDR: text,
      clusterNetworks: clusterNetwork.optional(),
    })
    .prefault({}),
  proxy: z.object({ httpProxy: text, httpsProxy: text, noProxy: text }).optional(),
  additionalTrustBundle: text,
  additionalTrustBundlePolicy: z.enum(['Proxyonly', 'Always']).default('Proxyonly'),
  imageDigestSources: mirrors.optional(),
  imageContentSources: mirrors.optional(),
  fips: z.boolean().optional(),
  capabilities: z
    .object({ baselineCapabilitySet: text, additionalEnabledCapabilities: z.array(z.string()).optional() })
    .optional(),
  featureSet: text,
  featureGates: z.array(z.string()).optional(),
  osImageStream: text,
  cpuPartitioningMode: text,
  pki: opaque,
  bootstrapInPlace: opaque,
});

export type DecodedConfig = z.infer<typeof commonSchema>;
