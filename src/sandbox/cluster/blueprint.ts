import { X509Certificate } from 'node:crypto';
import { parse as parseIni } from 'ini';
import { parse, parseAllDocuments } from 'yaml';
import * as z from 'zod';
import type { KeyPair } from '../openshift-install/certificates.js';
import { BootFailure, type Ignition, inlineText } from './ignition.js';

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
const machineSpec = z.object({ providerSpec: z.object({ value: providerSpec }) });
const machineSetSpec = z.object({ replicas: z.number(), template: z.object({ spec: machineSpec }) });

const infrastructureStatus = z.object({
  infrastructureName: z.string(),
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
const dnsSpec = z.object({ baseDomain: z.string(), privateZone: z.object({ id: z.string() }) });
const proxyStatus = z.object({ httpsProxy: z.string().optional(), noProxy: z.string().optional() });
const cloudConfig = z.object({
  g2ResourceGroupName: z.string(),
  g2VpcName: z.string(),
  g2VpcSubnetNames: z.string(),
  powerVSCloudInstanceID: z.string(),
  powerVSCloudInstanceName: z.string(),
});

const manifest = z.object({
  kind: z.string(),
  metadata: z.object({ name: z.string(), namespace: z.string().optional() }),
  spec: z.unknown().optional(),
  status: z.unknown().optional(),
  data: z.record(z.string(), z.string()).nullish(),
  stringData: z.record(z.string(), z.string()).nullish(),
});
type Manifest = z.infer<typeof manifest>;

/** The secret that each operator takes its API key from. */
export const operatorSecrets = {
  'cloud-controller-manager': 'openshift-cloud-controller-manager/ibm-cloud-credentials',
  'machine-api': 'openshift-machine-api/powervs-credentials',
  ingress: 'openshift-ingress-operator/cloud-credentials',
  'image-registry': 'openshift-image-registry/installer-cloud-credentials',
  storage: 'openshift-cluster-csi-drivers/ibm-powervs-cloud-credentials',
};
export type OperatorName = keyof typeof operatorSecrets;

const clusterVersionSpec = z.object({
  capabilities: z
    .object({ baselineCapabilitySet: z.string(), additionalEnabledCapabilities: z.array(z.string()) })
    .partial()
    .default({}),
});

/** Each with its capability, and the first 4.x baseline set that has it. */
const optionalOperators = [
  { operator: 'storage', capability: 'Storage', since: 12 },
  { operator: 'image-registry', capability: 'ImageRegistry', since: 14 },
] as const;

function absentOperators({ capabilities }: z.infer<typeof clusterVersionSpec>): OperatorName[] {
  const { baselineCapabilitySet: baseline = 'vCurrent', additionalEnabledCapabilities: added = [] } = capabilities;
  const minor = baseline === 'None' ? 0 : Number(baseline.split('.')[1] ?? Infinity);
  return optionalOperators
    .filter(({ capability, since }) => minor < since && !added.includes(capability))
    .map(({ operator }) => operator);
}

export type MachineTemplate = z.infer<typeof providerSpec> & { userData: string };

/** What a cluster knows of itself, all read from the bootstrap machine's Ignition. */
export interface Blueprint {
  infraId: string;
  domain: string;
  version: string;
  internal: boolean;
  platform: z.infer<typeof infrastructureStatus>['platformStatus']['powervs'];
  proxy: z.infer<typeof proxyStatus>;
  zoneId: string;
  cloudConfig: z.infer<typeof cloudConfig>;
  masterCount: number;
  masters: { name: string; template: MachineTemplate }[];
  machineSets: { name: string; replicas: number; template: MachineTemplate }[];
  /** The operators whose capabilities are off. */
  absent: string[];
  /** By the secret's namespace/name. */
  apiKeys: Record<string, string | undefined>;
  tls: { rootCa: string; clientCa: string; servingSigner: KeyPair };
}

export async function readBlueprint(config: Ignition, now: number): Promise<Blueprint> {
  const files = new Map<string, string>();
  for (const { path, contents } of config.storage.files) {
    if (path.startsWith('/opt/openshift/'))
      files.set(path.slice('/opt/openshift/'.length), await inlineText(contents.source));
  }
  const tls = (name: string): string => files.get(`tls/${name}`) ?? missing(`/opt/openshift/tls/${name}`);
  checkCertificates(files, now);
  return {
    ...describe(manifestsOf(files)),
    tls: {
      rootCa: tls('root-ca.crt'),
      clientCa: tls('admin-kubeconfig-ca-bundle.crt'),
      servingSigner: { cert: tls('kube-apiserver-lb-signer.crt'), key: tls('kube-apiserver-lb-signer.key') },
    },
  };
}

function missing(what: string): never {
  throw new BootFailure(`its Ignition config has no ${what}`);
}

function checkCertificates(files: Map<string, string>, now: number): void {
  for (const [path, pem] of files) {
    if (!/^tls\/.*\.crt$/.test(path)) continue;
    const { validTo } = new X509Certificate(pem);
    if (Date.parse(validTo) < now)
      throw new BootFailure(`the certificate /opt/openshift/${path} expired on ${validTo}`);
  }
}

function manifestsOf(files: Map<string, string>): Manifest[] {
  return [...files]
    .filter(([path]) => /^(manifests|openshift)\//.test(path))
    .flatMap(([path, text]) =>
      parseAllDocuments(text).flatMap((document) => {
        if (document.errors.length > 0) throw new BootFailure(`the manifest ${path} is not valid YAML`);
        return manifest.safeParse(document.toJS()).data ?? [];
      }),
    );
}

function describe(manifests: Manifest[]): Omit<Blueprint, 'tls'> {
  const all = (kind: string) => manifests.filter((item) => item.kind === kind);
  const find = (kind: string, path: string) =>
    all(kind).find(({ metadata }) => [metadata.namespace, metadata.name].filter(Boolean).join('/') === path);
  const one = (kind: string, path: string) => find(kind, path) ?? missing(`${kind} ${path}`);
  const setting = (path: string, key: string) => one('ConfigMap', path).data?.[key] ?? missing(`${key} in ${path}`);
  const secret = (path: string, key: string): string | undefined => {
    const { data, stringData } = find('Secret', path) ?? {};
    return stringData?.[key] ?? (data?.[key] && Buffer.from(data[key], 'base64').toString());
  };
  const templateOf = ({ providerSpec: { value } }: z.infer<typeof machineSpec>): MachineTemplate => ({
    ...value,
    userData: secret(`openshift-machine-api/${value.userDataSecret.name}`, 'userData') ?? '',
  });

  const infrastructure = infrastructureStatus.parse(one('Infrastructure', 'cluster').status);
  const dns = dnsSpec.parse(one('DNS', 'cluster').spec);
  const installConfig = parse(setting('kube-system/cluster-config-v1', 'install-config'));
  const absent = absentOperators(clusterVersionSpec.parse(one('ClusterVersion', 'version').spec));
  const homeless = absent.map((operator) => operatorSecrets[operator]).find((path) => find('Secret', path));
  if (homeless) throw new BootFailure(`the secret ${homeless} cannot be created: its namespace is not installed`);
  return {
    absent,
    infraId: infrastructure.infrastructureName,
    domain: dns.baseDomain,
    version: setting('openshift-config/openshift-install-manifests', 'version').replace(/^v/, ''),
    internal: installConfig.publish === 'Internal',
    platform: infrastructure.platformStatus.powervs,
    proxy: proxyStatus.parse(find('Proxy', 'cluster')?.status ?? {}),
    zoneId: dns.privateZone.id,
    cloudConfig: cloudConfig.parse(parseIni(setting('openshift-config/cloud-provider-config', 'config')).provider),
    masterCount: installConfig.controlPlane.replicas,
    masters: all('Machine').map(({ metadata, spec }) => ({
      name: metadata.name,
      template: templateOf(machineSpec.parse(spec)),
    })),
    machineSets: all('MachineSet').map(({ metadata, spec }) => {
      const { replicas, template } = machineSetSpec.parse(spec);
      return { name: metadata.name, replicas, template: templateOf(template.spec) };
    }),
    apiKeys: Object.fromEntries(Object.values(operatorSecrets).map((path) => [path, secret(path, 'ibmcloud_api_key')])),
  };
}
