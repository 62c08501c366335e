import { createHash } from 'node:crypto';
import { configMap, type Files, type Inputs, manifest, secret, toYaml } from './assets.js';
import { serviceEndpointsOf } from './endpoints.js';
import { domainOf, regionOf } from './install-config.js';
import { machineManifests } from './machines.js';

const clusterConfig = (kind: string, rest: object): string =>
  manifest('config.openshift.io/v1', kind, { name: 'cluster' }, rest);

/** The contents of manifests/ and openshift/. */
export function renderManifests(inputs: Inputs, invoker: string): Files {
  const { config, release, rootCa, machineConfigServer, lookups } = inputs;
  const domain = domainOf(config);
  const { clusterNetwork, serviceNetwork, networkType } = config.networking;
  const zone = { id: lookups.zone.id };
  return {
    'manifests/cloud-provider-config.yaml': configMap('openshift-config', 'cloud-provider-config', {
      config: cloudProviderConfig(inputs),
    }),
    'manifests/cluster-config.yaml': configMap('kube-system', 'cluster-config-v1', {
      'install-config': toYaml({
        ...config,
        metadata: { ...config.metadata, creationTimestamp: null },
        pullSecret: '',
      }),
    }),
    'manifests/cluster-dns-02-config.yml': clusterConfig('DNS', {
      spec: { baseDomain: domain, privateZone: zone, publicZone: config.publish === 'External' ? zone : undefined },
      status: {},
    }),
    'manifests/cluster-infrastructure-02-config.yml': infrastructure(inputs),
    'manifests/cluster-ingress-02-config.yml': clusterConfig('Ingress', {
      spec: { domain: `apps.${domain}`, loadBalancer: { platform: { type: '' } } },
      status: { defaultPlacement: 'Workers' },
    }),
    'manifests/cluster-network-02-config.yml': clusterConfig('Network', {
      spec: { clusterNetwork, serviceNetwork, networkType, externalIP: { policy: {} } },
      status: {},
    }),
    'manifests/cluster-network-03-config.yml': manifest(
      'operator.openshift.io/v1',
      'Network',
      { name: 'cluster' },
      {
        spec: {
          defaultNetwork: { type: networkType, ovnKubernetesConfig: { gatewayConfig: { routingViaHost: true } } },
        },
      },
    ),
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
    ...machineManifests(inputs),
  };
}

const workerCount = ({ config }: Inputs): number => config.compute.reduce((sum, pool) => sum + pool.replicas, 0);

function infrastructure(inputs: Inputs): string {
  const { config, infraId, lookups } = inputs;
  const { region, zone, powervsResourceGroup: resourceGroup } = config.platform.powervs;
  const serviceEndpoints = serviceEndpointsOf(inputs);
  const topology = (replicas: number) => (replicas === 1 ? 'SingleReplica' : 'HighlyAvailable');
  const crnField = config.publish === 'External' ? 'cisInstanceCRN' : 'dnsInstanceCRN';
  return clusterConfig('Infrastructure', {
    spec: {
      cloudConfig: { key: 'config', name: 'cloud-provider-config' },
      platformSpec: { type: 'PowerVS', powervs: serviceEndpoints && { serviceEndpoints } },
    },
    status: {
      apiServerInternalURI: `https://api-int.${domainOf(config)}:6443`,
      apiServerURL: `https://api.${domainOf(config)}:6443`,
      controlPlaneTopology: topology(config.controlPlane.replicas),
      cpuPartitioning: config.cpuPartitioningMode ?? 'None',
      etcdDiscoveryDomain: '',
      infrastructureName: infraId,
      infrastructureTopology: topology(workerCount(inputs) || config.controlPlane.replicas),
      platform: 'PowerVS',
      platformStatus: {
        type: 'PowerVS',
        powervs: { region, zone, resourceGroup, serviceEndpoints, [crnField]: lookups.zone.instanceCrn },
      },
    },
  });
}

function subnetNames({ config, infraId, lookups, release }: Inputs): string[] {
  const named = config.platform.powervs.vpcSubnets ?? [];
  if (release.minor <= 15) return named.length > 0 ? named : [`vpc-subnet-${infraId}`];
  if (lookups.vpc) return [...named, ...lookups.vpc.subnets.map(({ name }) => name)];
  return regionOf(config).vpcZones.map((zone) => `${infraId}-vpcsubnet-${zone}`);
}

function cloudProviderConfig(inputs: Inputs): string {
  const { config, infraId, lookups, release } = inputs;
  const platform = config.platform.powervs;
  const override = (service: string) => serviceEndpointsOf(inputs)?.find(({ name }) => name === service)?.url ?? '';
  const provider = {
    accountID: lookups.accountId,
    clusterID: infraId,
    'cluster-default-provider': 'g2',
    region: platform.vpcRegion || regionOf(config).vpcRegion,
    g2Credentials: '/etc/vpc/ibmcloud_api_key',
    g2ResourceGroupName: platform.powervsResourceGroup,
    g2VpcName: lookups.vpc?.name ?? `vpc-${infraId}`,
    g2workerServiceAccountID: lookups.accountId,
    g2VpcSubnetNames: subnetNames(inputs).join(','),
    powerVSCloudInstanceID: platform.serviceInstanceGUID ?? '',
    powerVSCloudInstanceName: platform.serviceInstanceGUID ? '' : `${infraId}-power-iaas`,
    powerVSRegion: platform.region,
    powerVSZone: platform.zone,
    ...(release.minor > 15 && {
      g2EndpointOverride: override('VPC'),
      iamEndpointOverride: override('IAM'),
      powerVSEndpointOverride: override('Power'),
      rcEndpointOverride: override('ResourceController'),
      rmEndpointOverride: override('ResourceManager'),
    }),
  };
  const lines = Object.entries(provider).map(([key, value]) => `${key} = ${value}\n`);
  return `[global]\nversion = 1.1.0\n[kubernetes]\nconfig-file = ""\n[provider]\n${lines.join('')}`;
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
