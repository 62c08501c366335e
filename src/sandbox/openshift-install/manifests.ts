import { createHash } from 'node:crypto';
import { configMap, type Files, type Inputs, manifest, type PlatformParts, secret, toYaml } from './assets.js';
import { domainOf } from './install-config.js';
import { machineManifests } from './machines.js';

const clusterConfig = (kind: string, rest: object): string =>
  manifest('config.openshift.io/v1', kind, { name: 'cluster' }, rest);

/** The contents of manifests/ and openshift/. */
export function renderManifests(inputs: Inputs, parts: PlatformParts, invoker: string): Files {
  const { config, release, rootCa, machineConfigServer } = inputs;
  const domain = domainOf(config);
  const { clusterNetwork, serviceNetwork, networkType } = config.networking;
  return {
    'manifests/cloud-provider-config.yaml': configMap('openshift-config', 'cloud-provider-config', {
      config: parts.cloudProviderConfig,
    }),
    'manifests/cluster-config.yaml': configMap('kube-system', 'cluster-config-v1', {
      'install-config': toYaml({
        ...config,
        metadata: { ...config.metadata, creationTimestamp: null },
        platform: parts.redacted,
        pullSecret: '',
      }),
    }),
    'manifests/cluster-dns-02-config.yml': clusterConfig('DNS', {
      spec: { baseDomain: domain, ...parts.dnsZones },
      status: {},
    }),
    'manifests/cluster-infrastructure-02-config.yml': infrastructure(inputs, parts),
    'manifests/cluster-ingress-02-config.yml': clusterConfig('Ingress', {
      spec: { domain: `apps.${domain}`, loadBalancer: { platform: { type: '' } } },
      status: { defaultPlacement: 'Workers' },
    }),
    'manifests/cluster-network-02-config.yml': clusterConfig('Network', {
      spec: { clusterNetwork, serviceNetwork, networkType, externalIP: { policy: {} } },
      status: {},
    }),
    'manifests/cluster-proxy-01-config.yaml': proxy(inputs),
    'manifests/cluster-scheduler-02-config.yml': clusterConfig('Scheduler', {
      spec: { mastersSchedulable: workerCount(inputs) === 0, policy: { name: '' } },
      status: {},
    }),
    'manifests/cvo-overrides.yaml': manifest(
      'config.openshift.io/v1',
      'ClusterVersion',
      { name: 'version' },
      { spec: { channel: `stable-4.${release.minor}`, clusterID: inputs.uuid, capabilities: config.capabilities } },
    ),
    'manifests/kube-cloud-config.yaml': secret('kube-system', 'kube-cloud-cfg', { config: '' }),
    'manifests/kube-system-configmap-root-ca.yaml': configMap('kube-system', 'root-ca', { 'ca.crt': rootCa.cert }),
    'manifests/machine-config-server-tls-secret.yaml': secret(
      'openshift-machine-config-operator',
      'machine-config-server-tls',
      { 'tls.crt': machineConfigServer.cert, 'tls.key': machineConfigServer.key },
    ),
    'manifests/openshift-config-secret-pull-secret.yaml': secret(
      'openshift-config',
      'pull-secret',
      { '.dockerconfigjson': config.pullSecret },
      'kubernetes.io/dockerconfigjson',
    ),
    ...(config.additionalTrustBundle && {
      'manifests/user-ca-bundle-config.yaml': configMap('openshift-config', 'user-ca-bundle', {
        'ca-bundle.crt': config.additionalTrustBundle,
      }),
    }),
    ...mirrorSets(inputs),
    'openshift/99_feature-gate.yaml': clusterConfig('FeatureGate', { spec: { featureSet: config.featureSet } }),
    // Upstream's hash is bcrypt. Nothing in the sandbox logs in with it.
    'openshift/99_kubeadmin-password-secret.yaml': secret('kube-system', 'kubeadmin', {
      kubeadmin: createHash('sha256').update(inputs.kubeadminPassword).digest('hex'),
    }),
    'openshift/openshift-install-manifests.yaml': configMap('openshift-config', 'openshift-install-manifests', {
      invoker,
      version: `v${release.version}`,
    }),
    ...parts.manifests,
    ...machineManifests(inputs, parts),
  };
}

const workerCount = ({ config }: Inputs): number => config.compute.reduce((sum, pool) => sum + pool.replicas, 0);

function infrastructure(inputs: Inputs, { type, platformSpec, platformStatus }: PlatformParts): string {
  const { config, infraId } = inputs;
  const topology = (replicas: number) => (replicas === 1 ? 'SingleReplica' : 'HighlyAvailable');
  return clusterConfig('Infrastructure', {
    spec: {
      cloudConfig: { key: 'config', name: 'cloud-provider-config' },
      platformSpec: { type, [type.toLowerCase()]: platformSpec },
    },
    status: {
      apiServerInternalURI: `https://api-int.${domainOf(config)}:6443`,
      apiServerURL: `https://api.${domainOf(config)}:6443`,
      controlPlaneTopology: topology(config.controlPlane.replicas),
      cpuPartitioning: config.cpuPartitioningMode ?? 'None',
      etcdDiscoveryDomain: '',
      infrastructureName: infraId,
      infrastructureTopology: topology(workerCount(inputs) || config.controlPlane.replicas),
      platform: type,
      platformStatus: { type, [type.toLowerCase()]: platformStatus },
    },
  });
}

function proxy({ config }: Inputs): string {
  const { machineNetwork, clusterNetwork, serviceNetwork } = config.networking;
  const trusted = config.additionalTrustBundle && (config.proxy || config.additionalTrustBundlePolicy === 'Always');
  const direct = [
    ...['.cluster.local', '.svc', '127.0.0.1', 'localhost', `api-int.${domainOf(config)}`, ...serviceNetwork],
    ...[...machineNetwork, ...clusterNetwork].map(({ cidr }) => cidr),
    ...(config.proxy?.noProxy?.split(',') ?? []),
  ];
  return clusterConfig('Proxy', {
    spec: { ...config.proxy, trustedCA: { name: trusted ? 'user-ca-bundle' : '' } },
    status: config.proxy ? { ...config.proxy, noProxy: direct.includes('*') ? '*' : direct.sort().join(',') } : {},
  });
}

function mirrorSets({ config: { imageDigestSources, imageContentSources } }: Inputs): Files {
  return {
    ...(imageDigestSources?.length && {
      'manifests/image-digest-mirror-set.yaml': manifest(
        'config.openshift.io/v1',
        'ImageDigestMirrorSet',
        { name: 'image-digest-mirror' },
        { spec: { imageDigestMirrors: imageDigestSources } },
      ),
    }),
    ...(imageContentSources?.length && {
      'manifests/image-content-source-policy.yaml': manifest(
        'operator.openshift.io/v1alpha1',
        'ImageContentSourcePolicy',
        { name: 'image-policy' },
        { spec: { repositoryDigestMirrors: imageContentSources } },
      ),
    }),
  };
}
