import { X509Certificate } from 'node:crypto';
import { parse, parseAllDocuments } from 'yaml';
import * as z from 'zod';
import type { KeyPair } from '../openshift-install/certificates.js';
import { BootFailure, type Ignition, inlineText } from './ignition.js';

const infrastructureStatus = z.object({ infrastructureName: z.string() });
const dnsSpec = z.object({ baseDomain: z.string() });
const controlPlaneSize = z.object({ controlPlane: z.object({ replicas: z.number() }) });
const machineSpec = z.object({ providerSpec: z.object({ value: z.unknown() }) });
const machineSetSpec = z.object({ replicas: z.number(), template: z.object({ spec: z.unknown() }) });

const manifest = z.object({
  kind: z.string(),
  metadata: z.object({ name: z.string(), namespace: z.string().optional() }),
  spec: z.unknown().optional(),
  status: z.unknown().optional(),
  data: z.record(z.string(), z.string()).nullish(),
  stringData: z.record(z.string(), z.string()).nullish(),
});
type Manifest = z.infer<typeof manifest>;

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

function absentOperators({ capabilities }: z.infer<typeof clusterVersionSpec>): string[] {
  const { baselineCapabilitySet: baseline = 'vCurrent', additionalEnabledCapabilities: added = [] } = capabilities;
  const minor = baseline === 'None' ? 0 : Number(baseline.split('.')[1] ?? Infinity);
  return optionalOperators
    .filter(({ capability, since }) => minor < since && !added.includes(capability))
    .map(({ operator }) => operator);
}

/** What a cluster knows of itself, all read from the bootstrap machine's Ignition. */
export interface Blueprint {
  infraId: string;
  domain: string;
  version: string;
  masterCount: number;
  /** The operators whose capabilities are off. */
  absent: string[];
  tls: { rootCa: string; clientCa: string; servingSigner: KeyPair };
}

/** Paths are `namespace/name`, or the bare name. */
export class Manifests {
  constructor(private readonly items: Manifest[]) {}

  all(kind: string): Manifest[] {
    return this.items.filter((item) => item.kind === kind);
  }

  find(kind: string, path: string): Manifest | undefined {
    return this.all(kind).find(
      ({ metadata }) => [metadata.namespace, metadata.name].filter(Boolean).join('/') === path,
    );
  }

  one(kind: string, path: string): Manifest {
    return this.find(kind, path) ?? missing(`${kind} ${path}`);
  }

  setting(path: string, key: string): string {
    return this.one('ConfigMap', path).data?.[key] ?? missing(`${key} in ${path}`);
  }

  secret(path: string, key: string): string | undefined {
    const { data, stringData } = this.find('Secret', path) ?? {};
    return stringData?.[key] ?? (data?.[key] && Buffer.from(data[key], 'base64').toString());
  }

  installConfig<T>(schema: z.ZodType<T>): T {
    return schema.parse(parse(this.setting('kube-system/cluster-config-v1', 'install-config')));
  }

  /** The Machines, and the MachineSets with their replicas, each with its provider spec and its user data. */
  machines<Spec extends { userDataSecret: { name: string } }>(providerSpec: z.ZodType<Spec>) {
    const templateOf = (spec: unknown) => {
      const value = providerSpec.parse(machineSpec.parse(spec).providerSpec.value);
      return {
        ...value,
        userData: this.secret(`openshift-machine-api/${value.userDataSecret.name}`, 'userData') ?? '',
      };
    };
    return {
      masters: this.all('Machine').map(({ metadata, spec }) => ({ name: metadata.name, template: templateOf(spec) })),
      machineSets: this.all('MachineSet').map(({ metadata, spec }) => {
        const { replicas, template } = machineSetSpec.parse(spec);
        return { name: metadata.name, replicas, template: templateOf(template.spec) };
      }),
    };
  }
}

export async function readBlueprint(config: Ignition, now: number): Promise<[Blueprint, Manifests]> {
  const files = new Map<string, string>();
  for (const { path, contents } of config.storage.files) {
    if (path.startsWith('/opt/openshift/')) files.set(path.slice('/opt/openshift/'.length), await inlineText(contents));
  }
  const tls = (name: string): string => files.get(`tls/${name}`) ?? missing(`/opt/openshift/tls/${name}`);
  checkCertificates(files, now);
  const manifests = new Manifests(manifestsOf(files));
  const blueprint = {
    infraId: infrastructureStatus.parse(manifests.one('Infrastructure', 'cluster').status).infrastructureName,
    domain: dnsSpec.parse(manifests.one('DNS', 'cluster').spec).baseDomain,
    version: manifests.setting('openshift-config/openshift-install-manifests', 'version').replace(/^v/, ''),
    masterCount: manifests.installConfig(controlPlaneSize).controlPlane.replicas,
    absent: absentOperators(clusterVersionSpec.parse(manifests.one('ClusterVersion', 'version').spec)),
    tls: {
      rootCa: tls('root-ca.crt'),
      clientCa: tls('admin-kubeconfig-ca-bundle.crt'),
      servingSigner: { cert: tls('kube-apiserver-lb-signer.crt'), key: tls('kube-apiserver-lb-signer.key') },
    },
  };
  return [blueprint, manifests];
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
