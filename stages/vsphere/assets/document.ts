import { datacenterNamed } from '../../../src/config/vsphere/topology.js';
import type { VsphereConfig } from '../../../src/config/vsphere/types.js';
import type { Login } from '../../../src/vsphere/api/transport.js';
import type { Located, Placement } from '../../../src/vsphere/placement.js';
import type { Tree } from '../../../src/vsphere/tree.js';

const flatFields = [
  ...['vCenter', 'username', 'password', 'datacenter', 'cluster'],
  ...['defaultDatastore', 'network', 'resourcePool', 'folder'],
];

/**
 * The config for openshift-install, in today's form and with what vCenter has under its exact paths. From 4.16 the
 * program looks those up, and fails where a cluster or a network is left out, or lies in a folder that is not named.
 * The cluster's Infrastructure object takes a template only by its path.
 */
export function exactDocument(config: VsphereConfig, { user, password }: Login, { tree, domains }: Located) {
  const { vcenter, failureDomains: given } = config.platform;
  const platform = config.document.platform as { vsphere: Record<string, unknown> };
  const failureDomains = given.map(({ name, region, zone, network, tagIds, template: _, ...unused }) => {
    const found = domains.find(({ domain }) => domain.name === name);
    const topology = found ? topologyOf(tree, found.placement) : { ...unused, networks: [network] };
    return { name, region, zone, server: vcenter.server, topology: { ...topology, tagIDs: tagIds } };
  });
  const [listed] = (platform.vsphere.vcenters ?? []) as { datacenters: string[] }[];
  const others =
    listed?.datacenters.filter((name) => !given.some(({ datacenter }) => datacenter === datacenterNamed(name))) ?? [];
  const datacenters = [...new Set([...failureDomains.map(({ topology }) => topology.datacenter), ...others])];
  const kept = Object.entries(platform.vsphere).filter(([field]) => !flatFields.includes(field));
  const vsphere = {
    ...Object.fromEntries(kept),
    vcenters: [{ ...vcenter, user, password, datacenters }],
    failureDomains,
  };
  return { ...config.document, platform: { vsphere } };
}

function topologyOf(tree: Tree, placement: Placement) {
  const pathOf = (id: string | undefined): string | undefined => {
    const entity = tree.get(id);
    return entity && tree.pathOf(entity);
  };
  return {
    datacenter: pathOf(placement.datacenterId)?.slice(1),
    computeCluster: pathOf(tree.get(placement.rootPoolId)?.parent?.id),
    datastore: pathOf(placement.datastoreId),
    // It is looked for among the compute cluster's, so a path would not be found.
    networks: [tree.get(placement.networkId)?.name],
    resourcePool: pathOf(placement.borrowedPoolId ?? placement.rootPoolId),
    folder: pathOf(placement.borrowedFolder?.id),
    template: pathOf(placement.template.id),
  };
}
