import type { Reading } from '../common.js';
import { present } from '../fields.js';
import { type Path, type Problems, quoted } from '../problems.js';
import type { GivenDomain, GivenPlatform } from './schema.js';
import { datacenterNamed, type GivenTopology, inventoryPath, resolveTopology } from './topology.js';
import type { FailureDomain, VsphereConfig } from './types.js';

const at = (...path: Path): Path => ['platform', 'vsphere', ...path];

/** What openshift-install calls the one failure domain that it makes of the flat form. */
export const generated = { name: 'generated-failure-domain', region: 'generated-region', zone: 'generated-zone' };

const flatNames: Partial<Record<keyof GivenTopology, string>> = {
  computeCluster: 'cluster',
  datastore: 'defaultDatastore',
  networks: 'network',
};

/** Returns nothing only if it, or the schema, has reported why. */
export function resolvePlatform(
  given: GivenPlatform | undefined,
  { fromAssets, problems }: Reading,
): Pick<VsphereConfig, 'platform' | 'login'> | undefined {
  const forms = 'with vcenters and failureDomains';
  if (!given) {
    if (!problems.touches(['platform'])) problems.add(at(), `is missing. Add it, ${forms}`);
    return undefined;
  }
  const [listed, second] = given.vcenters ?? [];
  if (second) problems.add(at('vcenters', 1), 'is a second vCenter, and a cluster is built in one. Keep one');
  const { server, port, user, password } = listed ?? {
    server: given.vCenter,
    user: given.username,
    password: given.password,
  };
  const refusedList = problems.touches(at('vcenters'));
  const userPath = listed ? at('vcenters', 0, 'user') : at('username');
  if (!server && !refusedList && !problems.touches(at('vCenter'))) {
    problems.add(at('vcenters'), 'is missing. List the vCenter, with server, user and datacenters');
  }
  if (server && !user && !fromAssets && !problems.touches(userPath)) {
    problems.add(userPath, 'is missing. Name the vCenter account, such as installer@vsphere.local');
  }
  if (port && port > 65535) problems.add(at('vcenters', 0, 'port'), 'is not a port. Use 1 to 65535');

  const failureDomains = given.failureDomains?.length ? listedDomains(given, problems) : flatDomain(given, problems);
  // openshift-install's copy has both forms, and may have found a bare name in a subfolder.
  if (!fromAssets) refuseOverruled(given, failureDomains, problems);
  if (!server || failureDomains.length === 0) return undefined;
  return {
    platform: { vcenter: { server, port: port || 443 }, failureDomains, diskType: given.diskType },
    login: { user, password },
  };
}

const predatesClusters = (given: GivenPlatform): boolean => Boolean(given.vCenter && !given.cluster && !given.network);

function flatDomain(given: GivenPlatform, problems: Problems): FailureDomain[] {
  if (problems.touches(at('failureDomains'))) return [];
  const { datacenter, cluster, defaultDatastore, network, resourcePool, folder } = given;
  if (!given.vCenter && !datacenter && !defaultDatastore) {
    problems.add(at('failureDomains'), 'is missing. List at least one, with name, region, zone, server and topology');
    return [];
  }
  const topology = resolveTopology(
    { datacenter, computeCluster: cluster, datastore: defaultDatastore, networks: [network], resourcePool, folder },
    {
      at: (field) => at(flatNames[field] ?? field),
      optional: given.vcenters?.length || network ? ['networks'] : ['networks', 'computeCluster'],
      problems,
    },
  );
  if (topology) checkDatacenter(given, topology.datacenter, at('datacenter'), problems);
  return topology ? [{ ...generated, ...topology }] : [];
}

function listedDomains(given: GivenPlatform, problems: Problems): FailureDomain[] {
  const domains = given.failureDomains ?? [];
  // Beside the flat vCenter, a failure domain falls back on that and on its datacenter.
  const flat = given.vcenters?.length ? undefined : given;
  const servers = flat ? present([flat.vCenter]) : present(given.vcenters?.map((vcenter) => vcenter?.server));
  return domains.flatMap((domain, index) => {
    if (!domain) return [];
    const here = (...path: Path): Path => at('failureDomains', index, ...path);
    const server = domain.server ?? flat?.vCenter;
    if (servers[0] && !(server && servers.includes(server)) && !problems.touches(here('server'))) {
      problems.add(here('server'), `${server ? "is not the config's vCenter" : 'is missing'}. Use ${servers[0]}`);
    }
    checkDistinct(domain, domains.slice(0, index), here, problems);
    const topology = resolveTopology(
      { datacenter: flat?.datacenter, ...domain.topology },
      { at: (field) => here('topology', field), optional: mayLack(given, domain), problems },
    );
    if (topology) checkDatacenter(given, topology.datacenter, here('topology', 'datacenter'), problems);
    const { name, region, zone } = domain;
    return name && region && zone && topology ? [{ name, region, zone, ...topology }] : [];
  });
}

function mayLack(given: GivenPlatform, { name }: GivenDomain): (keyof GivenTopology)[] {
  if (predatesClusters(given)) return ['networks', 'computeCluster'];
  return name === generated.name ? ['networks'] : [];
}

function checkDistinct(
  { name, region, zone }: GivenDomain,
  earlier: (GivenDomain | undefined)[],
  here: (...path: Path) => Path,
  problems: Problems,
): void {
  if (name && earlier.some((other) => other?.name === name)) {
    problems.add(here('name'), `${quoted(name)} is used twice. Give each failure domain its own name`);
  }
  if (zone && earlier.some((other) => other?.zone === zone && other.region === region)) {
    problems.add(here('zone'), `${quoted(zone)} is used twice in its region. Give each failure domain its own zone`);
  }
}

/** The cluster looks for its nodes only in the datacenters that the vCenter lists. */
function checkDatacenter({ vcenters }: GivenPlatform, datacenter: string, path: Path, problems: Problems): void {
  if (!vcenters?.length || problems.touches(at('vcenters', 0, 'datacenters')) || vcenters.length > 1) return;
  if (present(vcenters[0]?.datacenters).map(datacenterNamed).includes(datacenter)) return;
  problems.add(path, `${quoted(datacenter)} is not in vcenters[0].datacenters. Add it there`);
}

/** Where both forms are given, openshift-install ignores the flat one. */
function refuseOverruled(given: GivenPlatform, domains: FailureDomain[], problems: Problems): void {
  const refuse = (field: string, by: string): void =>
    problems.add(at(field), `disagrees with ${by}, which replaces it. Remove it`);
  const vcenter = given.vcenters?.[0];
  if (vcenter && !problems.touches(at('vcenters'))) {
    for (const [field, today] of [
      ['vCenter', 'server'],
      ['username', 'user'],
      ['password', 'password'],
    ] as const) {
      if (given[field] && given[field] !== vcenter[today]) refuse(field, `vcenters[0].${today}`);
    }
  }
  if (!given.failureDomains?.length || problems.touches(at('failureDomains'))) return;
  const agrees = {
    datacenter: (value, domain) => datacenterNamed(value) === domain.datacenter,
    cluster: (value, domain) => inventoryPath(domain.datacenter, 'host', value) === domain.computeCluster,
    defaultDatastore: (value, domain) => inventoryPath(domain.datacenter, 'datastore', value) === domain.datastore,
    folder: (value, domain) => inventoryPath(domain.datacenter, 'vm', value) === domain.folder,
    network: (value, domain) => value === domain.network,
    resourcePool: (value, domain) =>
      inventoryPath(domain.datacenter, 'host', value) === (domain.resourcePool ?? `${domain.computeCluster}/Resources`),
  } satisfies Record<string, (value: string, domain: FailureDomain) => boolean>;
  for (const field of Object.keys(agrees) as (keyof typeof agrees)[]) {
    const value = given[field];
    if (value && !domains.some((domain) => agrees[field](value, domain))) refuse(field, 'failureDomains');
  }
}
