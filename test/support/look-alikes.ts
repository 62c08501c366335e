import { addRecord, reverseName, zoneOf } from '../../dist/src/sandbox/dns/zones.js';
import { addAddress } from '../../dist/src/sandbox/phpipam/addresses.js';
import { addFolder, addPool, addVm } from '../../dist/src/sandbox/vsphere/builders.js';
import { label } from '../../dist/src/sandbox/vsphere/tags.js';

export const putRecord = (tables, name, type, data) =>
  addRecord(tables, { zone: zoneOf(tables, name), name, type, data, ttl: 60 });

/** What strangers have on the site of the vSphere sample: our names in other places, and nearly our names in ours. */
export function addLookAlikes(tables, infraId) {
  const [machines, rootPool] = ['vm', 'Resources'].map((name) => tables.entities.find({ name }).id);
  const backups = addFolder(tables, addFolder(tables, machines, 'backups').id, infraId);
  addPool(tables, addPool(tables, rootPool, 'backups').id, infraId);
  for (const role of ['master-0', 'worker-1', 'bootstrap', 'bootstrap-source'])
    addVm(tables, { name: `${infraId}-${role}`, parentId: backups.id });

  const other = `${infraId}2`;
  const folder = addFolder(tables, machines, other);
  const theirs = [
    folder,
    addPool(tables, rootPool, other),
    addVm(tables, { name: `${other}-master-0`, parentId: folder.id }),
  ];
  for (const { id } of theirs) label(tables, id, `installer-${other}`, `installer.resource-owner:${other}`);
  label(tables, folder.id, `openshift-${other}`, other);
  const storagePolicyId = tables.storagePolicies.put({
    id: other,
    name: `openshift-storage-policy-${other}`,
    description: '',
  }).id;
  const datastoreId = tables.entities.find({ type: 'Datastore' }).id;
  tables.cnsVolumes.put({ id: other, name: 'pvc-1', clusterId: other, storagePolicyId, datastoreId, capacityMb: 1 });

  for (const host of ['worker-7.lab', 'wiki.lab', 'api.lab2'])
    putRecord(tables, `${host}.example.com`, 'A', '192.0.2.3');
  putRecord(tables, reverseName('192.0.2.3'), 'PTR', 'master-0.lab.example.com');
  const fields = {
    hostname: 'master-0.lab.example.com',
    description: 'master-0',
    owner: `installer.resource-owner:${other}`,
  };
  for (const { id: subnetId } of tables.ipamSubnets.all()) addAddress(tables, { subnetId, ip: '192.0.2.3', fields });
}
