import type { Account } from '../../src/sandbox/account/account.js';
import { addGateway, addInstance, addSecurityGroup, addSubnet, addVpc } from '../../src/sandbox/account/builders.js';
import { crn, named, vpcId } from '../../src/sandbox/account/identity.js';
import { addFolder, addVm, newIdentity } from '../../src/sandbox/vsphere/builders.js';
import { label } from '../../src/sandbox/vsphere/tags.js';

const repeat = (count: number, add: (name: string, index: number) => unknown): void => {
  for (let index = 0; index < count; index++) add(`foreign-${index}`, index);
};

/** Each kind as far as its quota allows, and storage for the rest. */
export function crowdIbmCloud(account: Account, total: number): void {
  const { tables } = account;
  const resourceGroupId = tables.resourceGroups.find({ isDefault: true })?.id ?? '';
  const zoneId = tables.dnsZones.all()[0]?.id ?? '';
  const place = { region: 'us-south', resourceGroupId };
  const active = { resourceGroupId, state: 'active' } as const;

  repeat(9, (name) => {
    const vpc = addVpc(tables, { ...place, name }, 'available', 'auto');
    repeat(90, (part, index) => {
      const fields = { ...place, name: `${name}-${part}` };
      addSubnet(tables, vpc, { ...fields, zone: 'us-south-1', cidr: `10.240.0.${index}/32`, status: 'available' });
      const { id: groupId } = addSecurityGroup(tables, vpc, fields);
      const open = { direction: 'inbound', protocol: 'tcp', remote: '0.0.0.0/0', local: '0.0.0.0/0' } as const;
      repeat(5, (rule, port) =>
        tables.rules.put({ ...named(rule, vpcId()), ...open, groupId, portMin: port + 1, portMax: port + 1 }),
      );
    });
  });
  repeat(4, (name) => addGateway(tables, { ...place, name, global: false, status: 'available' }));
  repeat(3000, (name) =>
    tables.dnsRecords.put({ ...named(`${name}.example.com`), zoneId, type: 'A', content: '192.0.2.1', ttl: 60 }),
  );
  repeat(200, (name) =>
    addInstance(tables, { ...active, name, service: 'power-iaas', location: 'dal10', router: 'active' }),
  );
  repeat(1900, (name) => {
    const base = named(name);
    const id = `ServiceId-${base.id}`;
    tables.serviceIds.put({
      ...base,
      id,
      crn: crn('iam-identity', '', '', 'serviceid', id),
      tags: [],
      description: '',
    });
    repeat(2, (key) =>
      tables.apiKeys.put({ ...named(key), iamId: `iam-${id}`, description: '', value: id + key, storeValue: false }),
    );
  });
  repeat(total - account.inventory().length, (name) =>
    addInstance(tables, { ...active, name, service: 'cloud-object-storage', location: 'global' }),
  );
}

/** Folders of machines, and a tag on each folder, in 20 categories. */
export function crowdVcenter({ tables }: Account, total: number): void {
  const perFolder = 100;
  const machineRoot = tables.entities.find({ name: 'vm', holds: 'vm' })?.id ?? '';
  repeat(total / perFolder, (name, index) => {
    const { id: parentId } = addFolder(tables, machineRoot, name);
    label(tables, parentId, `category-${index % 20}`, name);
    const first = addVm(tables, { name, parentId, devices: [] });
    repeat(perFolder - 3, (machine) =>
      tables.vms.put({ ...first, ...newIdentity(tables), name: `${name}-${machine}` }),
    );
  });
}
