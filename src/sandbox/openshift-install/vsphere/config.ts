import { posix } from 'node:path';
import { checkPools, type Decode, withDefaults } from '../install-config.js';
import type { Release } from '../release.js';
import { type FailureDomain, type Platform, schema } from './schema.js';
import { platformProblems, sizeProblems } from './validation.js';

export type Config = ReturnType<typeof loadConfig>;
export type Pool = Config['controlPlane'];

export function loadConfig(decode: Decode, release: Release) {
  const { platform, ...rest } = decode(schema);
  const vsphere = converted(platform.vsphere);
  const config = { ...withDefaults(rest, release, '10.0.0.0/16'), platform: { vsphere } };
  checkPools(config, 'amd64');
  const problems = [
    ...(config.metadata.name.includes('.') ? ['metadata.name: Invalid value: cluster name must not contain dots'] : []),
    ...platformProblems(vsphere).map((problem) => `platform.vsphere.${problem}`),
    ...[config.controlPlane, ...config.compute].flatMap((pool) =>
      sizeProblems(vsphere, pool.platform.vsphere).map((problem) => `${pool.name} pool: platform.vsphere.${problem}`),
    ),
  ];
  if (problems.length > 0) throw new Error(problems.join(', '));
  return config;
}

/** Fills today's fields from the flat ones. Upstream also asks vCenter for names that lie in subfolders. */
function converted(platform: Platform): Platform {
  const { vCenter: server = '', username: user = '', password = '', datacenter = '' } = platform;
  const flat = platform.vcenters.length === 0;
  const given = platform.failureDomains.map((domain) =>
    flat
      ? {
          ...domain,
          server: domain.server || server,
          topology: { ...domain.topology, datacenter: domain.topology.datacenter || datacenter },
        }
      : domain,
  );
  const datacenters = [...new Set([datacenter, ...given.map(({ topology }) => topology.datacenter)])].filter(Boolean);
  const vcenters = flat ? [{ server, port: 443, user, password, datacenters }] : platform.vcenters;
  const domains = given.length > 0 ? given : [generatedDomain(platform, vcenters[0]?.server ?? '')];
  return { ...platform, vcenters, failureDomains: domains.map(withPaths) };
}

function generatedDomain(platform: Platform, server: string): FailureDomain {
  const { datacenter = '', cluster = '', defaultDatastore = '', network = '', folder, resourcePool } = platform;
  return {
    name: 'generated-failure-domain',
    region: 'generated-region',
    zone: 'generated-zone',
    server,
    topology: {
      datacenter,
      computeCluster: cluster,
      datastore: defaultDatastore,
      networks: [network],
      folder,
      resourcePool,
    },
  };
}

function withPaths({ topology, ...domain }: FailureDomain): FailureDomain {
  const path = (kind: string, name: string) =>
    name && !name.startsWith('/') ? `/${topology.datacenter}/${kind}/${name}` : name;
  const computeCluster = path('host', topology.computeCluster);
  return {
    ...domain,
    topology: {
      ...topology,
      computeCluster,
      datastore: path('datastore', topology.datastore),
      folder: topology.folder && path('vm', topology.folder),
      resourcePool: topology.resourcePool || (computeCluster ? posix.join(computeCluster, 'Resources') : undefined),
    },
  };
}
