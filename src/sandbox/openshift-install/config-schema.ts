import * as z from 'zod';

const text = z.string().optional();
const opaque = z.unknown().optional();
const required = z.string('Required value').min(1, 'Required value');

const machineSize = z.object({
  memoryGiB: z.int().min(4).optional(),
  processors: z
    .union(
      [z.int(), z.string().regex(/^\d*\.\d+$/, 'a quoted processor count must have a decimal point')],
      'cannot unmarshal the value into Go struct field of type int32: a fraction must be quoted',
    )
    .optional(),
  procType: z.enum(['Shared', 'Capped', 'Dedicated']).optional(),
  sysType: text,
  smtLevel: z
    .string()
    .regex(/^([1-8]|on|off)$/, 'Valid SMT Levels are 1 to 8, "on" and "off"')
    .optional(),
  volumeIDs: z.array(z.string()).optional(),
});

const pool = (name: string) =>
  z.object({
    name: z.string().default(name),
    replicas: z.int().min(0).default(3),
    architecture: text,
    hyperthreading: z.enum(['Enabled', 'Disabled']).default('Enabled'),
    platform: z.object({ powervs: machineSize.optional() }).prefault({}),
    fencing: opaque,
    diskSetup: opaque,
    management: opaque,
  });

const clusterNetwork = z.array(
  z.object({ cidr: required, hostPrefix: z.int().optional(), hostSubnetLength: z.int().optional() }),
);
const mirrors = z.array(z.object({ source: required, mirrors: z.array(z.string()).optional(), sourcePolicy: text }));

/** The fields of upstream's InstallConfig type that Power VS allows. */
export const configSchema = z.object({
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
  sshKey: required,
  publish: z.enum(['External', 'Internal']).default('External'),
  credentialsMode: z.literal('Manual').default('Manual'),
  controlPlane: pool('master').prefault({}),
  compute: z.array(pool('worker')).prefault([{}]),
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
  platform: z.object({
    powervs: z.object({
      zone: required,
      region: text,
      powervsResourceGroup: z.string().default(''),
      userID: z.string().default(''),
      vpcRegion: text,
      vpcName: text,
      vpcSubnets: z.array(z.string()).optional(),
      serviceInstanceGUID: text,
      tgName: text,
      clusterOSImage: text,
      serviceEndpoints: z.array(z.object({ name: required, url: required })).optional(),
      defaultMachinePlatform: machineSize.optional(),
    }),
  }),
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

export type DecodedConfig = z.infer<typeof configSchema>;
export type Pool = DecodedConfig['controlPlane'];
