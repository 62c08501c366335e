import * as z from 'zod';
import { capabilitiesSchema } from './capabilities.js';
import type { Checked } from './check.js';
import { certificatesIn, isFipsKey, pullSecret, pullSecretFix, sshKey, sshKeysIn, trustBundle } from './credentials.js';
import { flag, isDomain, oneOf, passedOn, refused, text, textWhere, unsupportedOn, withoutFinalDot } from './fields.js';
import { type Problems, quoted } from './problems.js';
import { checkProxy, proxySchema } from './proxy.js';
import type { CommonConfig } from './types.js';

const notDns = (value: string): string =>
  `${quoted(value)} is not a DNS name. Use lower-case letters, digits, "-" and ".", with a letter or digit at each end`;

export const clusterName = textWhere((value) => {
  if (value.length > 54) return `has ${value.length} characters. Use at most 54`;
  return isDomain(value) ? undefined : notDns(value);
}).describe('Name the cluster');

export const baseDomain = textWhere((value) => (isDomain(withoutFinalDot(value)) ? undefined : notDns(value))).describe(
  'Name the DNS zone for the cluster, such as example.com',
);

const mirrors = z.array(z.looseObject({ source: text, mirrors: z.array(text).optional(), sourcePolicy: passedOn }));

const unsupported = refused('this platform is not supported. Use platform.powervs or platform.vsphere');
const unsupportedNames = [
  'aws',
  'azure',
  'baremetal',
  'external',
  'gcp',
  'ibmcloud',
  'none',
  'nutanix',
  'openstack',
  'ovirt',
  'powervc',
];
export const otherPlatforms = z.object(
  Object.fromEntries(unsupportedNames.map((name) => [name, unsupported])) as Record<never, never>,
);
export const secondPlatform = refused('is a second platform. Keep one');

/** The fields of install-config.yaml that every platform reads alike. */
export const commonSchema = (platform: string) =>
  z.looseObject({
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
    sshKey: sshKey.optional(),
    publish: oneOf(['External', 'Internal']).optional(),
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

    arbiter: unsupportedOn(platform),
    operatorPublishingStrategy: unsupportedOn(platform),
    machines: refused('is retired. Use "controlPlane" and "compute"'),
  });

type Document = Checked<z.output<ReturnType<typeof commonSchema>>> & {
  controlPlane?: object;
  compute?: (object | undefined)[];
  networking?: { machineNetwork?: unknown[] };
};

export interface Reading {
  /** Whether this is a copy that a program wrote. */
  fromAssets: boolean;
  problems: Problems;
}

export function checkCommon(document: Document, { fromAssets, problems }: Reading): void {
  if (!fromAssets && !document.pullSecret && !problems.touches(['pullSecret'])) {
    problems.add(['pullSecret'], `is missing. ${pullSecretFix}`);
  }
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
  checkProxy(document.proxy, problems);
}

/** Comes after every check, and throws if any found a problem. */
export function resolveCommon(
  document: Document,
  { machineNetwork, architecture }: { machineNetwork: string | undefined; architecture: string },
  problems: Problems,
): Omit<CommonConfig, 'platformName' | 'platform' | 'controlPlane' | 'compute'> {
  const name = document.metadata?.name;
  if (problems.found || !name || !document.baseDomain || !machineNetwork) throw problems.toError();

  const baseDomain = withoutFinalDot(document.baseDomain);
  const { networking = {} } = document;
  // Left to itself, openshift-install may draw a random machine network.
  const machineNetworks = networking.machineNetwork?.length ? networking.machineNetwork : [{ cidr: machineNetwork }];
  return {
    name,
    baseDomain,
    domain: `${name}.${baseDomain}`,
    publish: document.publish ?? 'External',
    machineNetwork,
    sshKeys: sshKeysIn(document.sshKey ?? ''),
    proxy: document.proxy,
    additionalTrustBundle: document.additionalTrustBundle ? certificatesIn(document.additionalTrustBundle) : undefined,
    mirrored: Boolean(document.imageDigestSources?.length || document.imageContentSources?.length),
    osImageStream: document.osImageStream,
    document: {
      ...document,
      // openshift-install allows a final dot, but then finds no DNS zone of that name.
      baseDomain,
      networking: { ...networking, machineNetwork: machineNetworks },
      // It would also give the pools the architecture of its own build.
      controlPlane: { name: 'master', ...document.controlPlane, architecture },
      compute: [{ name: 'worker', ...document.compute?.[0], architecture }],
    },
    warnings: problems.warnings,
  };
}
