import { addGateway, addInstance, addSubnet, addVpc, freeSubnetBlock } from './builders.js';
import { hex, named } from './identity.js';
import type { Named } from './model.js';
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
}

function lookUp<T extends Named>(table: Table<T>, nameOrId: string): T | undefined {
  return table.get(nameOrId) ?? table.all().find((row) => row.name === nameOrId);
}

export function seed(tables: Tables, existing: Existing): void {
  const { resourceGroup, baseDomain, workspaceGuid, vpcName, transitGateway, vpcRegion: region } = existing;
  const { id: resourceGroupId } =
    lookUp(tables.resourceGroups, resourceGroup) ??
    tables.resourceGroups.put({ ...named(resourceGroup, hex(32)), isDefault: false });
  const active = { resourceGroupId, state: 'active' } as const;

  if (existing.publish === 'External' && !tables.dnsZones.find({ name: baseDomain })) {
    const cis =
      tables.instances.find({ service: 'internet-svcs', state: 'active' }) ??
      addInstance(tables, { ...active, name: 'internet-services', service: 'internet-svcs', location: 'global' });
    tables.dnsZones.put({ ...named(baseDomain, hex(32)), instanceId: cis.id });
  }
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
  for (const [index, name] of (existing.vpcSubnets ?? []).entries()) {
    if (tables.subnets.get(name) ?? tables.subnets.find({ name, vpcId: vpc.id })) continue;
    const zone = zones[index % zones.length];
    const cidr = zone && freeSubnetBlock(tables, vpc, zone, 256);
    if (!zone || !cidr) throw new Error(`The sandbox has no room for subnet ${name} in VPC ${vpc.name}`);
    addSubnet(tables, vpc, { name, zone, cidr, resourceGroupId, status: 'available' });
  }
}
