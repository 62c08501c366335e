import { randomUUID } from 'node:crypto';
import { addGateway, addInstance, addSubnet, addVpc, freeSubnetBlock } from './builders.js';
import { addressAt } from './cidr.js';
import { hex, named } from './identity.js';
import type { DnsZone, Named } from './model.js';
import type { Tables } from './operations.js';
import { vpcRegions } from './regions.js';
import type { Table } from './store.js';

/** What an install-config says the account already has. Resources are given by name or by ID. */
export interface Existing {
  resourceGroup: string;
  baseDomain: string;
  publish: string;
  /** The Power zone. */
  zone: string;
  vpcRegion: string;
  workspaceGuid?: string | undefined;
  vpcName?: string | undefined;
  vpcSubnets?: readonly string[] | undefined;
  transitGateway?: string | undefined;
  apiAllowedCidrs?: readonly string[] | undefined;
}

const dnsServices = {
  public: { service: 'internet-svcs', name: 'internet-services', newZoneId: () => hex(32) },
  private: { service: 'dns-svcs', name: 'dns-services', newZoneId: () => randomUUID() },
} as const;

function lookUp<T extends Named>(table: Table<T>, nameOrId: string): T | undefined {
  return table.get(nameOrId) ?? table.all().find((row) => row.name === nameOrId);
}

/** The user is taken to have a host in the first of the networks that may reach the API. */
export function seedClient(tables: Tables, [clients]: readonly string[] = []): void {
  if (clients) tables.settings.put({ id: `client in ${clients}`, value: addressAt(clients, 0) });
}

export function seed(tables: Tables, existing: Existing): void {
  const { resourceGroup, baseDomain, workspaceGuid, vpcName, transitGateway, vpcRegion: region } = existing;
  const { id: resourceGroupId } =
    lookUp(tables.resourceGroups, resourceGroup) ??
    tables.resourceGroups.put({ ...named(resourceGroup, hex(32)), isDefault: false });
  const active = { resourceGroupId, state: 'active' } as const;

  const { service, name, newZoneId } = dnsServices[existing.publish === 'External' ? 'public' : 'private'];
  const isServed = ({ instanceId }: DnsZone) => tables.instances.get(instanceId)?.service === service;
  if (!tables.dnsZones.where({ name: baseDomain }).some(isServed)) {
    const instance =
      tables.instances.find({ service, state: 'active' }) ??
      addInstance(tables, { ...active, name, service, location: 'global' });
    tables.dnsZones.put({ ...named(baseDomain, newZoneId()), instanceId: instance.id });
  }
  seedClient(tables, existing.apiAllowedCidrs);
  if (workspaceGuid && !tables.instances.get(workspaceGuid)) {
    const workspace = { id: workspaceGuid, name: `workspace-${workspaceGuid.slice(0, 8)}`, location: existing.zone };
    addInstance(tables, { ...active, ...workspace, service: 'power-iaas', router: 'active' });
  }
  if (transitGateway && !lookUp(tables.gateways, transitGateway)) {
    addGateway(tables, { name: transitGateway, region, resourceGroupId, global: true, status: 'available' });
  }
  if (!vpcName) return;
  const vpc =
    lookUp(tables.vpcs, vpcName) ?? addVpc(tables, { name: vpcName, region, resourceGroupId }, 'available', 'auto');
  const zones = vpcRegions.get(vpc.region) ?? [];
  const usual = tables.subnets.find({ vpcId: vpc.id }) ? [] : zones.map((zone) => `subnet-${zone}`);
  for (const [index, name] of (existing.vpcSubnets?.length ? existing.vpcSubnets : usual).entries()) {
    if (tables.subnets.get(name) ?? tables.subnets.find({ name, vpcId: vpc.id })) continue;
    const zone = zones[index % zones.length];
    const cidr = zone && freeSubnetBlock(tables, vpc, zone, 256);
    if (!zone || !cidr) throw new Error(`The sandbox has no room for subnet ${name} in VPC ${vpc.name}`);
    addSubnet(tables, vpc, { name, zone, cidr, resourceGroupId, status: 'available' });
  }
}
