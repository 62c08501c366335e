import * as z from 'zod';
import { capabilitiesSchema, isEnabled } from './capabilities.js';
import { type Checked, check } from './check.js';
import {
  apiKey,
  certificatesIn,
  firstStrongRsaKey,
  isFipsKey,
  pullSecret,
  pullSecretFix,
  sshKey,
  sshKeysIn,
  trustBundle,
} from './credentials.js';
import { flag, isDomain, oneOf, passedOn, refused, text, textWhere, withoutFinalDot } from './fields.js';
import { networkingSchema, resolveMachineNetwork } from './networking.js';
import { platformSchema, resolvePlatform } from './platform.js';
import { computeSchema, controlPlaneSchema, resolvePool } from './pools.js';
import { type Problems, quoted } from './problems.js';
import { checkProxy, proxySchema } from './proxy.js';
import type { InstallConfig } from './types.js';
import { parseYamlFile } from './yaml-file.js';

export type { InstallConfig } from './types.js';

const notDns = (value: string): string =>
  `${quoted(value)} is not a DNS name. Use lower-case letters, digits, "-" and ".", with a letter or digit at each end`;

export const clusterName = textWhere((value) => {
  if (value.length > 54) return `has ${value.length} characters. Use at most 54`;
  return isDomain(value) ? undefined : notDns(value);
}).describe('Name the cluster');

export const baseDomain = textWhere((value) => (isDomain(withoutFinalDot(value)) ? undefined : notDns(value))).describe(
  'Name a DNS zone of the account, such as example.com',
);

const mirrors = z.array(z.looseObject({ source: text, mirrors: z.array(text).optional(), sourcePolicy: passedOn }));

const schema = z.looseObject({
  apiVersion: oneOf(['v1', 'v1beta3', 'v1beta4']),
  metadata: z.looseObject({
    name: clusterName,
    namespace: passedOn,
    creationTimestamp: passedOn,
    labels: passedOn,
    annotations: passedOn,
  }),
  baseDomain,
  pullSecret: pullSecret.optional(),
  sshKey,
  publish: oneOf(['External', 'Internal']).optional(),
  credentialsMode: oneOf(['Manual']).optional(),
  platform: platformSchema,
  controlPlane: controlPlaneSchema.optional(),
  compute: computeSchema.optional(),
  networking: networkingSchema.optional(),
  proxy: proxySchema.optional(),
  additionalTrustBundle: trustBundle.optional(),
  additionalTrustBundlePolicy: oneOf(['Proxyonly', 'Always']).optional(),
  imageDigestSources: mirrors.optional(),
  imageContentSources: mirrors.optional(),
  fips: flag.optional(),
  capabilities: capabilitiesSchema.optional(),
  osImageStream: oneOf(['rhel-9', 'rhel-10']).optional(),

  kind: passedOn,
  featureSet: passedOn,
  featureGates: passedOn,
  cpuPartitioningMode: passedOn,
  pki: passedOn,
  bootstrapInPlace: passedOn,

  apiKey,
  arbiter: refused('is not supported on Power VS. Remove it'),
  operatorPublishingStrategy: refused('is not supported on Power VS. Remove it and use "publish"'),
  machines: refused('is retired. Use "controlPlane" and "compute"'),
});

type Document = Checked<z.output<typeof schema>>;

function checkAcrossFields(document: Document, problems: Problems): void {
  const { metadata, baseDomain, imageDigestSources, imageContentSources } = document;
  if (metadata?.name && baseDomain && !isDomain(`api-int.${metadata.name}.${withoutFinalDot(baseDomain)}`)) {
    problems.add(
      ['baseDomain'],
      "makes the cluster's host names longer than 253 characters. Shorten it or metadata.name",
    );
  }
  if (document.fips && !sshKeysIn(document.sshKey ?? '').every(isFipsKey)) {
    problems.add(['sshKey'], 'is of a type that fips does not allow. Use an RSA or ECDSA key');
  }
  if (imageContentSources?.length) {
    if (imageDigestSources?.length)
      problems.add(['imageContentSources'], 'cannot be combined with imageDigestSources. Move its entries there');
    else problems.warn(['imageContentSources'], 'is deprecated. Rename it to "imageDigestSources"');
  }
  if (document.compute && document.compute.length > 1) {
    problems.add(['compute', 1], 'is a second compute pool. Keep one, named worker');
  }
  if (
    document.publish === 'Internal' &&
    !document.platform?.powervs?.vpcName &&
    !problems.touches(['platform', 'powervs', 'vpcName'])
  ) {
    problems.add(['publish'], 'Internal needs an existing VPC. Name it in platform.powervs.vpcName');
  }
  if (!isEnabled('MachineAPI', document.capabilities)) {
    problems.add(
      ['capabilities'],
      'leaves out MachineAPI, which runs the machines. Add it to additionalEnabledCapabilities',
    );
  }
  checkProxy(document.proxy, problems);
}

const membersPerPool = 50;

/** The cloud controller puts every node in the router's pools, however many there are. */
function warnOfFullPools(nodes: number, problems: Problems): void {
  if (nodes <= membersPerPool) return;
  problems.warn(
    ['compute', 0, 'replicas'],
    `makes ${nodes} nodes, and the router's load balancer takes ${membersPerPool} in a pool, so the install may never complete. Have IBM raise that quota, or start with fewer`,
  );
}

/**
 * Throws one error that lists every problem. `fromAssets` is for the copy that openshift-install leaves in
 * manifests/cluster-config.yaml, which has no pull secret and may have defaults that are newer than our schema.
 */
export function parseInstallConfig(
  bytes: Uint8Array,
  file: string,
  { fromAssets = false }: { fromAssets?: boolean } = {},
): InstallConfig {
  const { data, problems } = parseYamlFile(bytes, file);
  const document = check(schema, data, problems, { keepsUnknown: fromAssets });
  if (!fromAssets && !document.pullSecret && !problems.touches(['pullSecret'])) {
    problems.add(['pullSecret'], `is missing. ${pullSecretFix}`);
  }
  checkAcrossFields(document, problems);

  const { networking = {} } = document;
  const machineNetwork = resolveMachineNetwork(networking, problems);
  const powervs = document.platform?.powervs;
  const platform = resolvePlatform(powervs, problems);
  const poolContext = { defaultSize: powervs?.defaultMachinePlatform, zone: powervs?.zone, fromAssets, problems };
  const controlPlane = resolvePool(document.controlPlane, ['controlPlane'], poolContext);
  const compute = resolvePool(document.compute?.[0], ['compute', 0], poolContext);
  warnOfFullPools(controlPlane.replicas + compute.replicas, problems);
  const name = document.metadata?.name;
  if (problems.found || !name || !document.baseDomain || !platform) throw problems.toError();

  const baseDomain = withoutFinalDot(document.baseDomain);
  const sshKeys = sshKeysIn(document.sshKey ?? '');
  // Left to itself, openshift-install may draw a random machine network.
  const machineNetworks = networking.machineNetwork?.length ? networking.machineNetwork : [{ cidr: machineNetwork }];
  // It would also give the pools the architecture of its own build.
  const architecture = 'ppc64le';
  return {
    platformName: 'powervs',
    name,
    baseDomain,
    domain: `${name}.${baseDomain}`,
    publish: document.publish ?? 'External',
    machineNetwork,
    sshKeys,
    rsaKey: firstStrongRsaKey(sshKeys),
    proxy: document.proxy,
    additionalTrustBundle: document.additionalTrustBundle ? certificatesIn(document.additionalTrustBundle) : undefined,
    mirrored: Boolean(document.imageDigestSources?.length || document.imageContentSources?.length),
    osImageStream: document.osImageStream,
    controlPlane,
    compute,
    platform,
    document: {
      ...document,
      // openshift-install allows a final dot, but then finds no DNS zone of that name.
      baseDomain,
      networking: { ...networking, machineNetwork: machineNetworks },
      controlPlane: { name: 'master', ...document.controlPlane, architecture },
      compute: [{ name: 'worker', ...document.compute?.[0], architecture }],
    },
    warnings: problems.warnings,
  };
}
