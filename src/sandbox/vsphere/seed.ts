import type { Tables } from '../account/operations.js';
import { seedClient } from '../account/seed.js';
import { seedDns } from '../dns/seed.js';
import { seedIpam } from '../phpipam/addresses.js';
import { addCluster, addDatacenter, addEntity, addFolder, addPool, addRootFolder, addVm } from './builders.js';
import type { ExistingDomain, ExistingSite } from './existing.js';
import type { Entity, FolderKind } from './model.js';
import { addCategory, label } from './tags.js';
import { descendantsOf, pathOf } from './tree.js';
import { addUser } from './users.js';

const namesIn = (path: string): string[] => path.split('/').filter(Boolean);

/** Makes the folders on the way, and returns the last of them and the name that is left. */
function placeOf(tables: Tables, path: string): [parentId: string, name: string] {
  const names = namesIn(path);
  const name = names.pop() ?? '';
  const parentId = names.reduce((id, next, index) => {
    const present = tables.entities.find({ parentId: id, name: next });
    const isDatacenter = tables.entities.get(id)?.holds === 'datacenter' && names[index + 1] === 'vm';
    return (present ?? (isDatacenter ? addDatacenter : addFolder)(tables, id, next)).id;
  }, addRootFolder(tables).id);
  return [parentId, name];
}

function seedDomain(tables: Tables, domain: ExistingDomain): void {
  const datacenter = addDatacenter(tables, ...placeOf(tables, domain.datacenter));
  const within = (kind: FolderKind, path: string): string =>
    path.startsWith('/') ? path : `${pathOf(tables, datacenter.id)}/${kind}/${path}`;
  const add = (type: Entity['type'], path: string): Readonly<Entity> => {
    const [parentId, name] = placeOf(tables, path);
    return addEntity(tables, { type, parentId, name });
  };

  const present = (type: Entity['type']): string | undefined => {
    const first = descendantsOf(tables, datacenter.id).find((object) => object.type === type);
    return first && pathOf(tables, first.id);
  };

  const [poolsCluster, poolNames = ''] = domain.resourcePool?.split(/\/Resources(?:\/|$)/) ?? [];
  const clusterAt = (path: string) => addCluster(tables, ...placeOf(tables, within('host', path)));
  const cluster = clusterAt(domain.computeCluster || poolsCluster || present('ClusterComputeResource') || 'Cluster');
  const rootPool = addPool(tables, (poolsCluster ? clusterAt(poolsCluster) : cluster).id, 'Resources');
  namesIn(poolNames).reduce((parent, name) => addPool(tables, parent.id, name), rootPool);
  const datastore = add('Datastore', within('datastore', domain.datastore));
  const network = add('Network', within('network', domain.network || present('Network') || 'VM Network'));
  if (domain.folder) addFolder(tables, ...placeOf(tables, within('vm', domain.folder)));

  const [parentId, name] = placeOf(tables, within('vm', domain.template));
  const placement = { poolId: rootPool.id, datastoreId: datastore.id, networkId: network.id };
  addVm(tables, { name, parentId, template: true, ...placement });

  if (domain.region) label(tables, datacenter.id, 'openshift-region', domain.region);
  if (domain.zone) label(tables, cluster.id, 'openshift-zone', domain.zone);
  for (const id of domain.tagIds?.filter((tagId) => !tables.tags.get(tagId)) ?? []) {
    const category = { name: 'site', description: '', cardinality: 'MULTIPLE' as const, associableTypes: [] };
    const { id: categoryId } = tables.tagCategories.find({ name: category.name }) ?? addCategory(tables, category);
    tables.tags.put({ id, categoryId, name: `tag-${id.split(':')[3]}`, description: '' });
  }
}

/** Adds what the site does not have yet. */
export function seedSite(tables: Tables, site: ExistingSite): void {
  const { vcenter, userBalancer } = site;
  tables.serverNames.put({ id: `${vcenter.host.toLowerCase()}:${vcenter.port}`, service: 'vcenter' });
  addUser(tables, vcenter.user, vcenter.password);
  for (const domain of site.failureDomains) seedDomain(tables, domain);
  if (tables.storagePolicies.all().length === 0) {
    const name = 'vSAN Default Storage Policy';
    tables.storagePolicies.put({ id: 'aa6d5a82-1c88-45da-85d3-3d74b91a5bad', name, description: '' });
  }
  tables.siteNetworks.put({ id: site.machineNetwork, gateway: site.gateway });
  if (userBalancer) tables.userBalancers.put({ id: site.domain, address: userBalancer });
  seedClient(tables, site.apiAllowedCidrs);
  seedDns(tables, site);
  seedIpam(tables, site);
  tables.settings.put({ id: 'providerVariables', value: JSON.stringify(providerVariables(site)) });
}

function providerVariables({ vcenter, dns }: ExistingSite): Record<string, string> {
  return {
    VSPHERE_SERVER: vcenter.port === 443 ? vcenter.host : `${vcenter.host}:${vcenter.port}`,
    VSPHERE_USER: vcenter.user,
    ...(dns && {
      DNS_UPDATE_SERVER: dns.host,
      DNS_UPDATE_PORT: String(dns.port),
      DNS_UPDATE_KEYNAME: dns.keyName.replace(/\.?$/, '.'),
      DNS_UPDATE_KEYALGORITHM: dns.keyAlgorithm,
    }),
  };
}
