import type { FailureDomain, MachineSize, Platform } from './schema.js';

const failing = (rules: [broken: unknown, problem: string][]): string[] =>
  rules.flatMap(([broken, problem]) => (broken ? problem : []));

const missing = (fields: Record<string, string | string[]>): string[] =>
  Object.entries(fields).flatMap(([name, value]) => (value.length === 0 ? `${name}: Required value` : []));

export function platformProblems(platform: Platform): string[] {
  return [
    ...platform.vcenters.flatMap(({ server, user, password, datacenters }, index) =>
      [
        ...missing({ server, username: user, password, datacenters }),
        ...failing([[/[^a-z0-9.-]/.test(server), 'server: must be the domain name or IP address of the vCenter']]),
      ].map((problem) => `vcenters[${index}].${problem}`),
    ),
    ...platform.failureDomains.flatMap((domain, index) =>
      domainProblems(platform, domain, platform.failureDomains.slice(0, index)).map(
        (problem) => `failureDomains.${problem}`,
      ),
    ),
  ];
}

function domainProblems(platform: Platform, domain: FailureDomain, earlier: FailureDomain[]): string[] {
  const { name, server, region, zone, topology } = domain;
  const { datacenter, datastore, computeCluster, networks, folder, resourcePool } = topology;
  const vcenter = platform.vcenters.find((each) => each.server === server);
  // The oldest configs for user-provisioned infrastructure name neither a cluster nor a network.
  const legacy = platform.vCenter && !platform.network && !platform.cluster;
  const outside = (path: string | undefined, kind: string) =>
    path && !(new RegExp(`^/.*/${kind}/`).test(path) && path.includes(datacenter));
  const topologyProblems = [
    ...missing({ datacenter, datastore, ...(!legacy && { computeCluster, networks }) }),
    ...failing([
      [
        vcenter && !vcenter.datacenters.includes(datacenter),
        `datacenter: must be defined in vCenter ${server} datacenters list`,
      ],
      [outside(datastore, 'datastore'), 'datastore: must be in the format /<datacenter>/datastore/<datastore>'],
      [outside(computeCluster, 'host'), 'computeCluster: must be in the format /<datacenter>/host/<cluster>'],
      [outside(folder, 'vm'), 'folder: must be in the format /<datacenter>/vm/<folder>'],
      [outside(resourcePool, 'host/.*'), 'resourcePool: must be in the format /<datacenter>/host/<cluster>/...'],
      [networks.length > 10, 'networks: Too many'],
      [topology.template && platform.clusterOSImage, 'template: cannot be specified when clusterOSImage is set'],
    ]),
  ];
  return [
    ...missing({ name, server, region, zone }),
    ...failing([
      [server && !vcenter, 'server: server does not exist in vcenters'],
      [earlier.some((other) => other.name === name), `name: Duplicate value: "${name}"`],
      [
        earlier.some((other) => other.zone === zone && other.region === region),
        `zone: cannot be used more than once for the failure domain region "${region}"`,
      ],
    ]),
    ...topologyProblems.map((problem) => `topology.${problem}`),
  ];
}

export function sizeProblems(
  { failureDomains }: Platform,
  { cpus, coresPerSocket, zones = [] }: MachineSize = {},
): string[] {
  const unknown = zones.find((zone) => !failureDomains.some(({ name }) => name === zone));
  return failing([
    [coresPerSocket && coresPerSocket > (cpus || 4), 'coresPerSocket: must be less than the number of CPUs'],
    [
      cpus && cpus % (coresPerSocket || 4) !== 0,
      'cpus: should be a multiple of cores per socket, which is 4 by default',
    ],
    [unknown, `zones: Invalid value: "${unknown}": zone not defined in failureDomains`],
  ]);
}
