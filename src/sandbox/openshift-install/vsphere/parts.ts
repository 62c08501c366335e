import { posix } from 'node:path';
import { type Files, type Inputs, manifest, type PlatformParts, secret } from '../assets.js';
import { clusterApiBasis, guestNamespace } from '../cluster-api.js';
import { cloudProviderConfig } from './cloud-config.js';
import type { Config } from './config.js';
import { machineParts, templateOf } from './machines.js';

export function vsphereParts(inputs: Inputs<Config>): PlatformParts {
  const { vsphere } = inputs.config.platform;
  const { apiVIP, ingressVIP, apiVIPs = apiVIP && [apiVIP], ingressVIPs = ingressVIP && [ingressVIP] } = vsphere;
  const addresses = { apiServerInternalIPs: apiVIPs || undefined, ingressIPs: ingressVIPs || undefined };
  const vcenters = vsphere.vcenters.map(({ server, datacenters }) => ({ server, datacenters, user: '', password: '' }));
  return {
    type: 'VSphere',
    platformSpec: { ...platformSpec(inputs), ...addresses },
    platformStatus: addresses,
    cloudProviderConfig: cloudProviderConfig(inputs),
    redacted: { vsphere: { ...vsphere, vcenters, username: undefined, password: undefined } },
    manifests: credentials(inputs.config),
    ...machineParts(inputs),
    metadata: metadata(inputs),
    clusterApi: inputs.release.minor >= 16 ? async () => clusterApi(inputs) : undefined,
  };
}

function platformSpec(inputs: Inputs<Config>): object {
  const { platform, networking } = inputs.config;
  const failureDomains = platform.vsphere.failureDomains
    .filter(({ topology }) => topology.computeCluster && topology.networks[0])
    .map((domain) => {
      const { name, region, zone, server, topology } = domain;
      const template = topology.template || `/${topology.datacenter}/vm/${templateOf(inputs, domain)}`;
      return {
        name,
        region,
        zone,
        server,
        topology: { ...topology, tagIDs: undefined, hostGroup: undefined, template },
      };
    });
  return {
    vcenters: platform.vsphere.vcenters.map(({ server, port, datacenters }) => ({ server, port, datacenters })),
    failureDomains: failureDomains.length > 0 ? failureDomains : undefined,
    machineNetworks: networking.machineNetwork.map(({ cidr }) => cidr),
    nodeNetworking: { external: {}, internal: {} },
  };
}

function credentials({ platform }: Config): Files {
  const entries = platform.vsphere.vcenters.flatMap(({ server, user, password }) => [
    [`${server}.username`, user],
    [`${server}.password`, password],
  ]);
  return {
    'openshift/99_cloud-creds-secret.yaml': secret('kube-system', 'vsphere-creds', Object.fromEntries(entries)),
    'openshift/99_role-cloud-creds-secret-reader.yaml': manifest(
      'rbac.authorization.k8s.io/v1',
      'Role',
      { namespace: 'kube-system', name: 'vsphere-creds-secret-reader' },
      { rules: [{ apiGroups: [''], resources: ['secrets'], resourceNames: ['vsphere-creds'], verbs: ['get'] }] },
    ),
  };
}

/** It holds the password in the clear. */
function metadata({ config, release }: Inputs<Config>): object {
  const logins = config.platform.vsphere.vcenters.map(({ server, user, password }) => ({
    vCenter: server,
    username: user,
    password,
  }));
  return { vsphere: { ...(release.minor >= 17 ? { VCenters: logins } : logins[0]), terraform_platform: 'vsphere' } };
}

/** Upstream asks vCenter for each compute cluster, and for the networks below that. These can never be found. */
function refuseUnfindable({ platform }: Config): void {
  for (const { computeCluster, networks } of platform.vsphere.failureDomains.map(({ topology }) => topology)) {
    const network = networks.find((name) => name === '' || name.startsWith('/'));
    if (computeCluster && network === undefined) continue;
    const cause = computeCluster
      ? `network '${posix.join(computeCluster, network ?? '')}' not found`
      : 'unable to retrieve compute cluster: please specify a datacenter';
    throw new Error(
      `failed to generate asset "Cluster API Machine Manifests": unable to retrieve network names: ${cause}`,
    );
  }
}

function clusterApi({ config, infraId }: Inputs<Config>): Files {
  refuseUnfindable(config);
  const apiVersion = 'infrastructure.cluster.x-k8s.io/v1beta1';
  const perVcenter = config.platform.vsphere.vcenters.flatMap(({ server, user, password }, index) => {
    const name = `vsphere-creds-${index}`;
    const spec = { server: `https://${server}`, identityRef: { kind: 'Secret', name } };
    return [
      [`cluster-api/01_${name}.yaml`, secret(guestNamespace, name, { username: user, password })],
      [
        `cluster-api/01_vsphere-cluster-${index}.yaml`,
        manifest(apiVersion, 'VSphereCluster', { namespace: guestNamespace, name: infraId }, { spec }),
      ],
    ];
  });
  return { ...clusterApiBasis(infraId, apiVersion, 'VSphereCluster'), ...Object.fromEntries(perVcenter) };
}
