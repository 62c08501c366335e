import { expect, test } from 'vitest';
import { addFolder, addPool, addVm } from '../../src/sandbox/vsphere/builders.js';
import { label } from '../../src/sandbox/vsphere/tags.js';
import { listClusters } from '../../src/vsphere/clusters.js';
import { vsphereTagger } from '../../src/vsphere/kinds/index.js';
import { lookUpPlacement } from '../../src/vsphere/placement.js';
import { NotYet } from '../../src/wait.js';
import { addVolume, attachDisk, domain, infraId, openBench, pace } from './bench.ts';

const names = (resources) => resources.map(({ name }) => name).sort();
const category = `installer-${infraId}`;

/** A running cluster, with what it has made for itself. */
function build({ tables, idAt, network, own }, id = infraId) {
  const made = network(id);
  const roles = { balancer: 'post-bootstrap', bootstrap: 'bootstrap', 'master-0': 'cluster', 'worker-0': 'cluster' };
  const machines = Object.entries(roles).map(([role, stage]) => own(made.machine(role), stage, id));
  const policy = tables.storagePolicies.put({ id: `p-${id}`, name: `openshift-storage-policy-${id}`, description: '' });
  label(tables, idAt('/DC/datastore/Store'), `openshift-${id}`, id);
  label(tables, made.machine('infra-b7x2q').id, `openshift-${id}`, id);
  attachDisk(tables, machines[3], { volumeId: addVolume(tables, `pvc-${id}`, id, policy.id).id });
  return { ...made, machines };
}

test("the infrastructure ID is enough to remove a cluster, and nothing of anyone else's", async () => {
  const bench = await openBench();
  const { tables, idAt, vcenter } = bench;
  build(bench, 'demo-x7k2q');
  const elsewhere = addFolder(tables, idAt('/DC/vm'), 'theirs');
  for (const name of [`${infraId}-master-0`, `${infraId}-master-0-copy`])
    addVm(tables, { name, parentId: elsewhere.id });
  addFolder(tables, elsewhere.id, infraId);
  addPool(tables, idAt('/DC/host/Cluster/Resources'), `${infraId}-old`);
  const theirVolume = addVolume(tables, 'pvc-theirs', `${infraId}x`);
  const before = bench.contents();

  const { machine, machines } = build(bench);
  machine('master-1', { powerState: 'poweredOff' });
  tables.vms.update(machines[0].id, { name: 'renamed and moved', parentId: elsewhere.id });
  attachDisk(tables, machines[2], { volumeId: theirVolume.id });
  expect((await listClusters(vcenter)).map((cluster) => cluster.infraId).sort()).toEqual([infraId, 'demo-x7k2q']);

  expect(names((await bench.sweep({}, { stages: ['bootstrap'] })).deleted)).toEqual([`${infraId}-bootstrap`]);
  const lost = (path) => ({ path, reset: true, perform: true, times: 1 });
  bench.faults({
    requests: ['PowerOffVM_Task', 'ReconfigVM_Task', 'Destroy_Task', 'CnsDeleteVolume', 'PbmDelete'].map(lost),
  });
  const { deleted, kept, left } = await bench.sweep();
  expect(left).toEqual([]);
  expect(bench.contents()).toEqual(before);
  expect(kept.map(({ reason }) => reason).sort()).toEqual([
    `it has our name, but is at /DC/vm/theirs/${infraId}`,
    `it has our name, but not our tag, and is at /DC/vm/theirs/${infraId}-master-0`,
  ]);
  expect(deleted.at(-1).name).toBe(category);
});

test("a folder, pool or tag that another's object needs stays, and so does the proof", async () => {
  const bench = await openBench();
  const { tables, idAt } = bench;
  const { folder, pool } = build(bench);
  const guest = addVm(tables, { name: 'guest', parentId: folder.id, poolId: pool.id });
  const { left } = await bench.sweep();
  expect(left.filter(({ blockedBy }) => blockedBy.includes('guest (not ours)')).map(({ kind }) => kind)).toEqual([
    'vsphere_folder',
    'vsphere_resource_pool',
  ]);
  expect(names(tables.vms.all())).toEqual(['guest', 'rhcos']);
  expect(names(tables.tagCategories.all())).toEqual([category]);

  tables.vms.update(guest.id, { parentId: idAt('/DC/vm'), poolId: pool.parentId });
  label(tables, guest.id, category, 'team:a');
  expect((await bench.sweep()).left).toMatchObject([
    { name: 'team:a', blockedBy: 'vsphere_virtual_machine guest (not ours), to which it is attached' },
    { name: category },
  ]);
});

test('a cluster that we did not build, an exported stage and a replica are left alone', async () => {
  const bench = await openBench();
  const { tables, idAt, own, vcenter } = bench;
  const folder = addFolder(tables, idAt('/DC/vm'), infraId);
  const master = addVm(tables, { name: `${infraId}-master-0`, parentId: folder.id });
  label(tables, master.id, `openshift-${infraId}`, infraId);
  addVolume(tables, 'pvc', infraId);
  const before = bench.contents();
  expect(names((await bench.sweep()).left)).toEqual([infraId, infraId, master.name, `openshift-${infraId}`, 'pvc']);
  expect(bench.contents()).toEqual(before);

  own(master, 'cluster', 'external', category);
  const borrowed = addFolder(tables, idAt('/DC/vm'), 'borrowed');
  const balancer = addVm(tables, { name: 'renamed', parentId: idAt('/DC/vm') });
  const original = addVm(tables, { name: `${infraId}-bootstrap`, parentId: borrowed.id });
  const replica = addVm(tables, { name: 'restored', parentId: borrowed.id, uuid: original.uuid });
  const placement = await lookUpPlacement(vcenter, [{ ...domain, folder: '/DC/vm/borrowed' }]);
  const { deleted, kept } = await bench.sweep({
    placement,
    held: [...[balancer, original].map(({ id, uuid }) => ({ id: uuid, moid: id })), { id: borrowed.id }],
  });
  expect(names(deleted)).toEqual([original.name, 'renamed']);
  expect(names(kept)).toEqual(expect.arrayContaining(['borrowed', master.name, 'pvc']));
  expect(tables.vms.get(replica.id)).toEqual(replica);
});

test('copies that came with our tags stay, however often the cluster is destroyed', async () => {
  const bench = await openBench();
  const { tables, idAt, own } = bench;
  const { folder, machines } = build(bench);
  const elsewhere = addFolder(tables, idAt('/DC/vm'), 'theirs');
  const copy = (name, { id }) => own(addVm(tables, { name, parentId: id }), 'cluster');
  const clone = copy('experiment', folder);
  const restored = copy(`${infraId}-master-0`, elsewhere);
  const unclear = [copy(`${infraId}-worker-0`, { id: idAt('/DC/vm') }), machines[3]];
  tables.vms.update(machines[3].id, { parentId: elsewhere.id });

  const { kept } = await bench.sweep();
  expect(kept.map(({ name }) => name)).toEqual(expect.arrayContaining([clone.name, restored.name]));
  await bench.sweep();
  const ids = tables.vms.where({ template: false }).map(({ id }) => id);
  expect(ids.sort()).toEqual([clone, restored, ...unclear].map(({ id }) => id).sort());

  const { deleted } = await bench.sweep({ held: [{ id: machines[3].uuid, moid: machines[3].id }] });
  expect(deleted.filter(({ kind }) => kind === 'vsphere_virtual_machine')).toMatchObject([{ id: machines[3].uuid }]);
});

test('a clone that a killed run left under way is waited for, and removed', async () => {
  const bench = await openBench();
  const { tables, idAt, vcenter, connect, faults, account } = bench;
  const borrowed = addFolder(tables, idAt('/DC/vm'), 'borrowed');
  bench.network();
  const placement = await lookUpPlacement(vcenter, [{ ...domain, folder: 'borrowed' }]);
  const [{ template, rootPoolId: poolId, datastoreId }] = placement;
  const name = `${infraId}-master-0`;
  const kill = new AbortController();
  faults({ latencies: [{ operation: 'vm.clone_to_listed', seconds: 'never' }] });
  const killed = { ...pace, signal: kill.signal, waitingFor: () => kill.abort() };
  const clone = { sourceId: template.id, name, folderId: borrowed.id, poolId, datastoreId };
  await expect(connect().machines.clone(clone, killed)).rejects.toThrow();
  expect(tables.vms.find({ name })).toBeUndefined();

  const { outcome } = vcenter.tasks;
  vcenter.tasks.outcome = (...args) => {
    faults({});
    return outcome(...args);
  };
  expect(names((await bench.sweep({ placement })).deleted)).toContain(name);
  expect(names(tables.vms.all())).toEqual(['rhcos']);
  expect(account.tables.tasks.where({ state: 'running' })).toEqual([]);
});

test('a machine that is registered anew is imported again, and one that may be a copy is never taken', async () => {
  const { tables, idAt, network, kind } = await openBench();
  const { pool, machine } = network();
  const machines = kind('vsphere_virtual_machine');
  const { id, uuid, name } = machine('worker-0');
  const planned = { name, folder: infraId, resource_pool_id: pool.id };
  const state = { ...planned, id: uuid, moid: 'vm-1' };
  expect(await machines.get(state)).toBeUndefined();
  expect(await machines.match(planned)).toMatchObject({ id: uuid });

  addVm(tables, { name, uuid, parentId: idAt('/DC/vm') });
  await expect(machines.match(planned)).rejects.toThrow(`has the same BIOS UUID as /DC/vm/${name}`);
  tables.vms.delete(id);
  await expect(machines.get(state)).rejects.toThrow(`/DC/vm/${name} has its name and its UUID`);
});

test('a planned create finds what exists, and only a machine that never ran as ours has failed', async () => {
  const { tables, idAt, network, own, kind } = await openBench();
  const { folder, pool, machine } = network();
  const machines = kind('vsphere_virtual_machine');
  const match = (name) => machines.match({ name, folder: infraId, resource_pool_id: pool.id });
  const configured = { 'guestinfo.afterburn.initrd.network-kargs': 'ip=' };
  const off = (role, extraConfig) => machine(role, { powerState: 'poweredOff', extraConfig });
  const cases = [
    [machine('master-0'), 'ready'],
    [machine('master-1', { cloning: true, powerState: 'poweredOff' }), 'pending'],
    [off('master-2', {}), 'failed'],
    [off('worker-0', configured), 'failed'],
    [off('worker-1', { ...configured, softPowerOff: 'FALSE' }), 'ready'],
    [own(off('worker-2', {}), 'cluster'), 'ready'],
  ];
  for (const [{ name, id, uuid }, health] of cases) {
    expect(await match(name), name).toMatchObject({ health, importId: `/DC/vm/${infraId}/${name}` });
    expect(await machines.get({ id: uuid, moid: id, name }), name).toMatchObject({ health });
  }
  expect(await match(`${infraId}-worker-3`)).toBeUndefined();
  expect(await machines.get({ id: cases[0][0].uuid, moid: 'vm-1', name: 'gone, with a replica' })).toBeUndefined();
  const bootstrap = own(machine('bootstrap', { extraConfig: configured }), 'bootstrap');
  expect((await match(bootstrap.name)).status).toMatch(/^without guestinfo.ignition.config.data, .*-bootstrap-source$/);
  const inherited = { 'guestinfo.ignition.config.data': 'e30K' };
  tables.vms.update(bootstrap.id, { extraConfig: inherited });
  expect(await match(bootstrap.name)).toMatchObject({ health: 'ready' });
  tables.vms.update(bootstrap.id, { powerState: 'poweredOff' });
  expect(await match(bootstrap.name)).toMatchObject({ health: 'failed', status: 'cloned, but never configured' });
  own(machine('balancer'), 'post-bootstrap', 'other-abcde');
  await expect(match(`${infraId}-balancer`)).rejects.toThrow('is tagged installer.resource-owner:other-abcde');

  const { id: categoryId } = tables.tagCategories.find({ name: category });
  const tag = tables.tags.find({ categoryId, name: 'installer.stage:network' });
  const others = [
    ['vsphere_folder', { path: infraId, datacenter_id: idAt('/DC') }, folder.id, `/DC/vm/${infraId}`],
    [
      'vsphere_resource_pool',
      { name: infraId, parent_resource_pool_id: pool.parentId },
      pool.id,
      `/DC/host/Cluster/Resources/${infraId}`,
    ],
    ['vsphere_tag_category', { name: category }, categoryId, category],
    [
      'vsphere_tag',
      { name: tag.name, category_id: categoryId },
      tag.id,
      `{"category_name":"${category}","tag_name":"${tag.name}"}`,
    ],
  ];
  for (const [type, planned, id, importId] of others) {
    expect(await kind(type).match(planned), type).toMatchObject({ id, importId });
    expect(await kind(type).match({}), type).toBeUndefined();
    expect(await kind(type).get({ id }), type).toMatchObject({ id, health: 'ready' });
    expect(await kind(type).get({ id: id.replace(/-\w+(:GLOBAL)?$/, '-0$1') }), type).toBeUndefined();
  }
});

test('the tagger changes only the tags in our category', async () => {
  const { tables, vcenter, network, contents } = await openBench();
  const { id } = network().machine('master-0');
  label(tables, id, category, 'old');
  label(tables, id, 'theirs', 'old');
  label(tables, id, 'theirs', 'installer.stage:network');
  const tagger = vsphereTagger(vcenter, infraId);
  const handle = tagger.handleOf('vsphere_virtual_machine', { id: 'uuid', moid: id });
  expect(tagger.handleOf('vsphere_tag', { id })).toBeUndefined();
  expect(await tagger.read(handle)).toEqual(['old']);
  expect(await tagger.change(handle, { attach: ['installer.stage:network'], detach: ['old'] })).toBeUndefined();
  expect(await tagger.read(handle)).toEqual(['installer.stage:network']);
  expect(contents().find(({ name }) => name === `${infraId}-master-0`).tags).toHaveLength(3);
  expect(await tagger.change(handle, { attach: ['new'], detach: [] })).toBeInstanceOf(NotYet);
});
