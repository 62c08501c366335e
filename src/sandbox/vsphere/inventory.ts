import type { InventoryItem } from '../account/inventory.js';
import type { Tables } from '../account/operations.js';
import type { EntityType, ZoneRecord } from './model.js';
import { tagsOn } from './tags.js';
import { isBuiltIn } from './tree.js';

const entityKinds: Record<EntityType, string> = {
  Folder: 'vsphere_folder',
  Datacenter: 'vsphere_datacenter',
  ClusterComputeResource: 'vsphere_compute_cluster',
  HostSystem: 'vsphere_host',
  ResourcePool: 'vsphere_resource_pool',
  Datastore: 'vsphere_datastore',
  StoragePod: 'vsphere_datastore_cluster',
  Network: 'vsphere_network',
};
const recordKinds: Record<ZoneRecord['type'], string> = {
  A: 'dns_a_record_set',
  PTR: 'dns_ptr_record',
  TXT: 'dns_txt_record_set',
  CNAME: 'dns_cname_record',
};

/** What the site holds. A CNS volume and a phpIPAM address have no Terraform type in these providers. */
export function siteInventory(tables: Tables): InventoryItem[] {
  const item = (kind: string, { id, name }: { id: string; name: string }): InventoryItem => ({
    kind,
    name,
    id,
    tags: tagsOn(tables, id)
      .map((tag) => tag.name)
      .sort(),
  });
  const recordSets = new Map(tables.zoneRecords.all().map((record) => [`${record.name} ${record.type}`, record]));
  return [
    ...tables.entities.all().flatMap((row) => (isBuiltIn(tables, row) ? [] : item(entityKinds[row.type], row))),
    ...tables.vms.all().map((row) => ({ ...item('vsphere_virtual_machine', row), id: row.uuid })),
    ...tables.tagCategories.all().map((row) => item('vsphere_tag_category', row)),
    ...tables.tags.all().map((row) => item('vsphere_tag', row)),
    ...tables.storagePolicies.all().map((row) => item('vsphere_vm_storage_policy', row)),
    ...tables.cnsVolumes.all().map((row) => item('vsphere_cns_volume', row)),
    ...[...recordSets.values()].map(({ name, type }) => item(recordKinds[type], { name, id: `${name}.` })),
    ...tables.ipamAddresses.all().map(({ id, ip }) => item('phpipam_address', { id, name: ip })),
  ];
}
