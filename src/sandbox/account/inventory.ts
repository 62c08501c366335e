import { siteInventory } from '../vsphere/inventory.js';
import { childCrn } from './identity.js';
import type { Bucket, Instance, Row } from './model.js';
import type { Tables } from './operations.js';
import type { Table } from './store.js';

export interface InventoryItem {
  /** The Terraform type. */
  kind: string;
  name: string;
  /** Terraform's ID. */
  id: string;
  tags: string[];
}

export const isLive = ({ state }: Instance): boolean => state !== 'removed' && state !== 'pending_reclamation';

function items<T extends Row & { name?: string; tags?: string[] }>(
  kind: string,
  rows: Table<T> | T[],
  idOf = (row: T): string => row.id,
  nameOf = (row: T): string => row.name ?? row.id,
): InventoryItem[] {
  const all = Array.isArray(rows) ? rows : rows.all();
  return all.map((row) => ({ kind, name: nameOf(row), id: idOf(row), tags: row.tags?.toSorted() ?? [] }));
}

/** Every live resource, ordered by kind, name and ID. */
export function inventory(tables: Tables): InventoryItem[] {
  const inWorkspace = (row: Row & { workspaceId: string }) => `${row.workspaceId}/${row.id}`;
  const inBalancer = (row: Row & { balancerId: string }) => `${row.balancerId}/${row.id}`;
  const instanceCrn = (id: string) => tables.instances.get(id)?.crn ?? '';
  const bucketCrn = (bucket: Bucket) => childCrn(instanceCrn(bucket.instanceId), 'bucket', bucket.name);
  const buckets = tables.buckets.all();
  const zonesIn = (service: Instance['service']) =>
    tables.dnsZones.all().filter(({ instanceId }) => tables.instances.get(instanceId)?.service === service);
  const sortKey = (item: InventoryItem) => `${item.kind}\0${item.name}\0${item.id}`;
  return [
    siteInventory(tables),
    items('ibm_resource_group', tables.resourceGroups),
    items('ibm_resource_instance', tables.instances.all().filter(isLive), (row) => row.crn),
    items('ibm_resource_key', tables.resourceKeys, (row) => row.crn),
    items('ibm_iam_service_id', tables.serviceIds),
    items('ibm_iam_service_api_key', tables.apiKeys),
    items('ibm_iam_service_policy', tables.policies, (row) => `${row.iamId}/${row.id}`),
    items('ibm_pi_key', tables.sshKeys, inWorkspace),
    items('ibm_pi_image', tables.images, inWorkspace),
    items('ibm_pi_network', tables.networks, inWorkspace),
    items('ibm_pi_dhcp', tables.dhcpServers, inWorkspace),
    items('ibm_pi_instance', tables.machines, inWorkspace),
    items('ibm_pi_volume', tables.volumes, inWorkspace),
    items('ibm_is_vpc', tables.vpcs),
    items(
      'ibm_is_vpc_address_prefix',
      tables.addressPrefixes.where({ isDefault: false }),
      (row) => `${row.vpcId}/${row.id}`,
    ),
    items('ibm_is_subnet', tables.subnets),
    items('ibm_is_public_gateway', tables.publicGateways),
    items('ibm_is_security_group', tables.securityGroups),
    items('ibm_is_security_group_rule', tables.rules, (row) => `${row.groupId}.${row.id}`),
    items('ibm_is_lb', tables.balancers),
    items('ibm_is_lb_pool', tables.pools, inBalancer),
    items('ibm_is_lb_listener', tables.listeners, inBalancer, (row) => String(row.port)),
    items(
      'ibm_is_lb_pool_member',
      tables.members,
      (row) => `${row.balancerId}/${row.poolId}/${row.id}`,
      (row) => `${row.address}:${row.port}`,
    ),
    items('ibm_tg_gateway', tables.gateways),
    items('ibm_tg_connection', tables.connections, (row) => `${row.gatewayId}/${row.id}`),
    items('ibm_is_virtual_endpoint_gateway', tables.endpointGateways),
    items('ibm_dns_custom_resolver', tables.resolvers, (row) => `${row.id}:${row.instanceId}`),
    ...zonesIn('internet-svcs').flatMap((zone) => {
      const id = `${zone.id}:${instanceCrn(zone.instanceId)}`;
      return [
        items('ibm_cis_domain', [zone], () => id),
        items('ibm_cis_dns_record', tables.dnsRecords.where({ zoneId: zone.id }), (row) => `${row.id}:${id}`),
      ];
    }),
    ...zonesIn('dns-svcs').flatMap((zone) => {
      const [id, inZone] = [`${zone.instanceId}/${zone.id}`, { zoneId: zone.id }];
      return [
        items('ibm_dns_zone', [zone], () => id),
        items('ibm_dns_resource_record', tables.dnsRecords.where(inZone), (row) => `${id}/${row.id}`),
        items('ibm_dns_permitted_network', tables.permittedNetworks.where(inZone), (row) => `${id}/${row.vpcId}`),
      ];
    }),
    items('ibm_cos_bucket', buckets, (row) => `${bucketCrn(row)}:meta:rl:${row.location}:public`),
    ...buckets.map((bucket) =>
      items(
        'ibm_cos_bucket_object',
        tables.objects.where({ bucket: bucket.name }),
        (row) => `${bucketCrn(bucket)}:object:${row.name}:location:${bucket.location}`,
      ),
    ),
  ]
    .flat()
    .sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));
}
