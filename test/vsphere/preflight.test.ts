import { expect, test } from 'vitest';
import { runChecks } from '../../src/preflight.js';
import { addCluster, addEntity, addFolder, addPool, addVm } from '../../src/sandbox/vsphere/builders.js';
import { lookUpPlacement } from '../../src/vsphere/placement.js';
import { vcenterChecks } from '../../src/vsphere/preflight/index.js';
import { attachDisk, domain, infraId, openBench } from './bench.ts';

const work = { applying: ['network', 'cluster'], planned: ['network', 'cluster'] };
const machines = [{ name: 'master-0', domain: 'a', diskGiB: 120 }];
const check = async (vcenter, others = {}) =>
  (
    await runChecks(
      vcenterChecks,
      { vcenter, work, infraId, domains: [domain], machines, addresses: [], ...others },
      [],
    )
  ).map(({ level, message }) => `${level} ${message}`);

test('objects are found by name or path, and a slip gets a suggestion', async () => {
  const { tables, idAt, vcenter } = await openBench();
  const place = async (changes) => (await lookUpPlacement(vcenter, [{ ...domain, ...changes }]))[0];
  const template = tables.vms.get(idAt('/DC/vm/rhcos'));
  expect(await place({ computeCluster: undefined, resourcePool: '/DC/host/Cluster//Resources/' })).toEqual({
    ...{ name: 'a', datacenterId: idAt('/DC'), rootPoolId: idAt('/DC/host/Cluster/Resources') },
    ...{ datastoreId: idAt('/DC/datastore/Store'), networkId: idAt('/DC/network/VM Network') },
    template: {
      ...{ id: template.id, uuid: template.uuid, guestId: 'rhel8_64Guest', firmware: 'efi', secureBoot: false },
      ...{ scsiType: 'pvscsi', adapterType: 'vmxnet3', disk: { sizeGiB: 16, thin: true, eagerlyScrub: false } },
    },
  });

  const network = addEntity(tables, { type: 'Network', parentId: idAt('/DC/network'), name: 'R&D 10.0.0.0%2f24' });
  const folder = addFolder(tables, addFolder(tables, idAt('/DC/vm'), 'teams').id, 'a');
  const cluster = addCluster(tables, addFolder(tables, idAt('/DC/host'), 'racks').id, 'Deep');
  const pool = addPool(tables, idAt('/DC/host/racks/Deep/Resources'), 'shared');
  const borrowing = { computeCluster: `/DC/host/${cluster.name}`, folder: '/DC/vm/teams/a', resourcePool: 'shared' };
  for (const name of ['R&D 10.0.0.0/24', `/DC/network/${network.name}`]) {
    expect(await place({ ...borrowing, network: name })).toMatchObject({
      networkId: network.id,
      borrowedFolder: { id: folder.id, path: 'teams/a' },
      borrowedPoolId: pool.id,
    });
  }

  tables.entities.update(idAt('/DC/host/Cluster'), { withoutDrs: true });
  expect((await place({ computeCluster: 'Cluster', network: 'VM Network' })).borrowedPoolId).toBe(
    idAt('/DC/host/Cluster/Resources'),
  );

  const pod = addEntity(tables, { type: 'StoragePod', parentId: idAt('/DC/datastore'), name: 'Pod' });
  const member = addEntity(tables, { type: 'Datastore', parentId: pod.id, name: 'Member' });
  expect((await place({ ...borrowing, network: 'VM Network', datastore: '/DC/datastore/Member' })).datastoreId).toBe(
    member.id,
  );
  await expect(place({ datastore: 'Pod' })).rejects.toThrow(/is a datastore cluster.*\n.*\/DC\/datastore\/Pod\/Member/);

  addVm(tables, { name: 'rhcos', parentId: folder.id, template: true });
  const error = await place({ datastore: 'Stor' }).catch((caught) => caught);
  expect(error.exitCode).toBe(3);
  expect(error.message).toMatch(/no datastore "Stor". Did you mean "Store"\?[\s\S]*more than one network/);
  expect(error.message).toMatch(/more than one template "rhcos".*\n.*\/DC\/vm\/(teams\/a\/)?rhcos/);
});

test('preflight passes a sound site, changes nothing, and names each fault of an unsound one', async () => {
  const { tables, idAt, vcenter, faults, contents } = await openBench({ failureDomains: [domain] });
  const before = contents();
  expect(await check(vcenter, { domains: [domain, { ...domain, name: 'b' }], addresses: ['192.0.2.10'] })).toEqual([]);
  expect(contents()).toEqual(before);

  const template = tables.vms.get(idAt('/DC/vm/rhcos'));
  tables.vms.update(template.id, { version: 'vmx-13', extraConfig: { softPowerOff: 'FALSE' } });
  addVm(tables, { name: `${infraId}-master-0`, parentId: addFolder(tables, idAt('/DC/vm'), infraId).id });
  const guest = { hostName: 'db', ipAddress: '192.0.2.10' };
  addVm(tables, { name: 'db', parentId: idAt('/DC/vm'), powerState: 'poweredOn', guest });
  addCluster(tables, idAt('/DC/host'), 'Untagged');
  const onMachines = ['EditDevice', 'SwapPlacement'].map((name) => `VirtualMachine.Config.${name}`);
  faults({ missingPrivileges: ['Network.Assign', 'Cns.Searchable', 'StorageProfile.View', ...onMachines] });
  const tagIds = ['urn:vmomi:InventoryServiceTag:0:GLOBAL'];
  const problems = await check(vcenter, {
    domains: [domain, { ...domain, name: 'b', computeCluster: 'Untagged', tagIds }],
    machines: [...machines, { name: 'worker-0', domain: 'b', diskGiB: 10 }, { ...machines[0], diskGiB: 100_000 }],
    addresses: ['192.0.2.10', '192.0.2.11'],
  });
  expect(problems).toEqual(
    [
      /^refusal Failure domain b: .* shows no tag urn/,
      /^warning The template rhcos: it seems to have been booted/,
      /^warning The template rhcos: its hardware is vmx-13/,
      /^refusal The template rhcos: its disk has 16 GiB, and cannot shrink to the 10 GiB of worker-0/,
      /^refusal The user .* lacks VirtualMachine.Config.EditDevice on \/DC\/vm$/,
      /^refusal The user .* lacks Network.Assign on \/DC\/network\/VM Network/,
      /^refusal The user .* lacks StorageProfile.View on the vCenter/,
      /^warning The user .* lacks Cns.Searchable on the vCenter/,
      /^warning The user .* lacks VirtualMachine.Config.SwapPlacement on \/DC\/vm$/,
      /^refusal Failure domain b: attach the tag east-a, in the category openshift-zone/,
      /^warning The datastore Store: .* the thin disks can grow to 100130 GiB/,
      /^refusal \/DC\/vm\/demo-x7k2p\/demo-x7k2p-master-0: we need this name/,
      /^refusal vsphere.addresses: the machine db already has 192.0.2.10/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );

  faults({});
  const huge = [{ ...machines[0], diskGiB: 100_000 }];
  expect(
    await check(vcenter, { infraId: undefined, domains: [{ ...domain, template: 'db' }], machines: huge, thick: true }),
  ).toEqual([
    expect.stringMatching(/^refusal The template db: it is not powered off/),
    expect.stringMatching(/^refusal The datastore Store: .* the disks take 100000 GiB/),
  ]);
  attachDisk(tables, template);
  expect(await check(vcenter)).toEqual([expect.stringMatching(/^refusal The template rhcos has 2 disks/)]);
});
