import { expect, test, vi } from 'vitest';
import { addVm } from '../../src/sandbox/vsphere/builders.js';
import { startSiteBench } from './provider-site-bench.ts';

const MACHINE = 'vsphere_virtual_machine';
const disksOf = (vm) => vm.devices.filter(({ type }) => type === 'VirtualDisk');
const tasksOf = ({ tables }) => tables.tasks.all().map(({ name }) => name.replace(/(VM)?_Task/, ''));

test('a clone is checked against its source, and what is not checked is overwritten', async () => {
  const bench = await startSiteBench();
  const { machine, template, tables } = bench;
  await expect(bench.drive(MACHINE, { password: 'wrong' })).rejects.toThrow('incorrect user name or password');
  const { plan, create } = await bench.drive(MACHINE);
  for (const [change, problem] of [
    [{ guest_id: 'otherGuest' }, 'invalid guest ID "otherGuest" for clone'],
    [{ disk: [{ label: 'a', size: 15 }] }, 'expected: >= 16 GiB'],
    [{ disk: [{ label: 'a', size: 16, eagerly_scrub: true }] }, 'cannot both be set'],
    [{ clone: [{ template_uuid: 'none' }] }, 'cannot locate virtual machine or template'],
    [{ network_interface: [] }, 'network_interface parameter is required'],
    [{ cpu_limit: 5 }, 'does not implement the argument "cpu_limit"'],
  ]) {
    await expect(plan(null, { ...machine, ...change })).rejects.toThrow(problem);
  }

  tables.vms.put({ ...template, extraConfig: { inherited: 'secret' } });
  const disk = [{ label: 'a', size: 20, thin_provisioned: false }];
  const state = await create({ ...machine, firmware: null, scsi_type: 'lsilogic', disk });
  expect(tasksOf(bench)).toEqual(['Clone', 'Reconfig', 'Reconfig', 'PowerOn']);
  expect(bench.vm()).toMatchObject({ uuid: state.id, firmware: 'bios', extraConfig: { inherited: 'secret' } });
  expect(state).toMatchObject({ scsi_type: 'lsilogic', disk, power_state: 'on' });
  expect(state.extra_config).toEqual(machine.extra_config);
});

test('a failed reconfiguration is rolled back, and a failed start leaves a machine in state', async () => {
  const bench = await startSiteBench();
  const { apply } = await bench.drive(MACHINE);
  const lost = await apply(null, { ...bench.machine, network_interface: [{ network_id: 'network-0' }] });
  expect(lost).toEqual({ state: null, error: expect.stringContaining('error reconfiguring virtual machine') });
  expect(bench.vm()).toBeUndefined();

  bench.faults({ fail: [{ kind: 'vsphere_virtual_machine.power_on' }] });
  const { state, error } = await apply(null, bench.machine);
  expect(error).toContain('error powering on virtual machine');
  expect(bench.vm()).toMatchObject({ uuid: state.id, powerState: 'poweredOff' });
});

test('a create waits for the guest, a new extra_config reboots, and a new source replaces', async () => {
  const bench = await startSiteBench();
  const { create, plan, apply } = await bench.drive(MACHINE);
  const machine = { ...bench.machine, wait_for_guest_ip_timeout: 5 };
  const creating = create(machine);
  await vi.waitUntil(() => bench.vm()?.powerState === 'poweredOn', 60_000);
  bench.tables.vms.put({ ...bench.vm(), guest: { hostName: 'node', ipAddress: '192.0.2.10' } });
  const state = await creating;
  expect(state.default_ip_address).toBe('192.0.2.10');

  expect(await plan(state, machine)).toEqual({ state, replace: [] });
  expect((await plan(state, { ...machine, clone: [{ template_uuid: 'other' }] })).replace).toEqual(['clone']);
  expect((await plan(state, { ...machine, clone: [{ ...machine.clone[0], timeout: 60 }] })).replace).toEqual([]);
  expect((await plan(state, { ...machine, replace_trigger: 'new' })).replace).toEqual(['replace_trigger']);

  const quiet = await apply(state, { ...machine, extra_config: { a: '1' }, extra_config_reboot_required: false });
  expect(bench.vm().extraConfig).not.toHaveProperty(['guestinfo.hostname']);
  expect(bench.vm().guest).toBeDefined();
  expect((await apply(quiet.state, { ...bench.machine, extra_config: { a: '2' } })).error).toBeUndefined();
  expect(bench.vm()).toMatchObject({ powerState: 'poweredOn', guest: undefined, extraConfig: { a: '2' } });
});

test('after an import the source is taken on trust, but a disk with another label is replaced by a blank one', async () => {
  const bench = await startSiteBench();
  const { create, adopt, plan, apply } = await bench.drive(MACHINE);
  const { id, disk } = await create(bench.machine);
  await expect(adopt('/DC/vm/rhcos')).rejects.toThrow('is a template');
  const state = await adopt('/DC/vm/node');
  expect(state).toMatchObject({ id, imported: true, clone: [], disk });
  expect(state.extra_config).toEqual({});
  expect(await plan(state, bench.machine)).toMatchObject({ state: { imported: false, disk }, replace: [] });

  expect((await apply(state, { ...bench.machine, disk: [{ label: 'disk0', size: 120 }] })).error).toBeUndefined();
  expect(disksOf(bench.vm())).toEqual([expect.objectContaining({ uuid: expect.not.stringMatching(disk[0].uuid) })]);
});

test("another's disk is an orphan, which a plan detaches and a destroy spares", async () => {
  const bench = await startSiteBench();
  const { create, read, plan, apply } = await bench.drive(MACHINE);
  const created = await create(bench.machine);
  const volume = { ...disksOf(bench.vm())[0], key: 2001, unitNumber: 1, uuid: 'volume', volumeId: 'volume' };
  bench.tables.cnsVolumes.put({ id: 'volume', name: 'pvc', clusterId: 'demo', datastoreId: volume.datastoreId });
  bench.tables.vms.put({ ...bench.vm(), devices: [...bench.vm().devices, volume] });
  const state = await read(created);
  expect(state.disk[1]).toMatchObject({ label: 'orphaned_disk_0', keep_on_remove: true });
  expect((await plan(state, bench.machine)).state.disk[1].label).toBe('<remove, keep disk>');

  expect(await apply(state, null)).toEqual({ state: null });
  expect(bench.tables.cnsVolumes.all()).toHaveLength(1);
  expect(await read(state)).toBeNull();
});

test('folders and pools are destroyed only when empty, and lose the tags of others', async () => {
  const { drive, tables, idAt } = await startSiteBench();
  const [folders, pools, categories, tags] = await Promise.all(
    ['folder', 'resource_pool', 'tag_category', 'tag'].map((type) => drive(`vsphere_${type}`)),
  );
  const category = await categories.create({ name: 'c', cardinality: 'MULTIPLE', associable_types: ['Folder'] });
  const tag = await tags.create({ name: 't', category_id: category.id });
  const config = { path: 'a[1]', type: 'vm', datacenter_id: idAt('/DC') };
  const { id } = await folders.create({ ...config, tags: [tag.id] });
  const { state: folder } = await folders.apply(await folders.adopt('/DC/vm/a\\[1]'), config);
  expect(folder).toMatchObject({ id, tags: [] });

  const inRoot = { parent_resource_pool_id: idAt('/DC/host/Cluster/Resources') };
  const untagged = await pools.apply(null, { ...inRoot, name: 'demo', tags: [tag.id] });
  expect(untagged).toEqual({ state: null, error: expect.stringContaining('error attaching tags') });
  const pool = await pools.adopt('/DC/host/Cluster/Resources/demo');
  expect((await pools.plan(pool, { ...inRoot, name: 'demo' })).state, 'a lasting difference').not.toEqual(pool);

  const guest = addVm(tables, { name: 'guest', parentId: folder.id, poolId: pool.id });
  expect((await folders.apply(folder, null)).error).toContain('folder is not empty');
  expect((await pools.apply(pool, null)).error).toContain('still has children resources');
  tables.vms.delete(guest.id);
  await Promise.all([folders.apply(folder, null), pools.apply(pool, null)]);
  expect(await pools.read(pool)).toBeNull();
  await expect(folders.read(folder)).rejects.toThrow('cannot locate folder');
});
