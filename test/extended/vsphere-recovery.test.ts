import { readdirSync, truncateSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { addFolder, addVm } from '../../dist/src/sandbox/vsphere/builders.js';
import { addressesIn, lose, resourcesThatWere } from '../recovery/support.ts';
import { InstallDir } from '../support/install-dir.ts';
import { startSeaweed } from '../support/seaweed.ts';
import { asArtifact } from '../support/trees.ts';
import { editSettings, inSite, machinesIn, recordsIn, vsphereDir } from '../support/vsphere.ts';
import { addVolume, attachDisk } from '../vsphere/bench.ts';

let seaweed: Awaited<ReturnType<typeof startSeaweed>>;
beforeAll(async () => {
  seaweed = await startSeaweed();
});
afterAll(() => seaweed?.stop());

const slowly = { timeout: 900_000 };
const masters = ['master-0', 'master-1', 'master-2'];
const machineNamed = (tables, dir, label) => tables.vms.find({ name: `${dir.infraId()}-${label}` });
const machinesAmong = (addresses) =>
  addresses.flatMap((each) => /^vsphere_virtual_machine\.(.*)/.exec(each)?.[1] ?? []).sort();

test('lost states are rebuilt, and what hands did is mended with no harm to what is not ours', slowly, async () => {
  const dir = vsphereDir();
  await dir.ok('validate');
  const before = await dir.inventory();
  // The cluster must not get past bootstrap, after which the masters are no longer ours to import.
  dir.setFaults({ ageCertificatesHours: 48 });
  await dir.ok('create cluster --no-wait');
  const stacks = readdirSync(dir.file('state/stacks'));
  const inStates = () => stacks.flatMap((stack) => addressesIn(dir, stack)).sort();
  const addresses = inStates();
  const lives = (tables) => tables.vms.all().map(({ id, bootTime, devices }) => ({ id, bootTime, devices }));

  // Three machines have someone's data when they are imported, and one has been powered off.
  const [volumes, alive] = await inSite(dir, (tables) => {
    const held = ['balancer', 'bootstrap', 'worker-0'].map((label) => {
      const { id: volumeId } = addVolume(tables, label, 'another');
      attachDisk(tables, machineNamed(tables, dir, label), { volumeId, uuid: label });
      return label;
    });
    tables.vms.update(machineNamed(tables, dir, 'master-2').id, { powerState: 'poweredOff', bootTime: undefined });
    return [held, lives(tables)];
  });
  const inventory = await dir.inventory();
  lose(dir, 'steps', ...stacks.filter((stack) => stack !== 'cluster').map((stack) => `stacks/${stack}`));
  truncateSync(dir.file('state/stacks/cluster/terraform.tfstate'), 100);
  const adopting = await dir.ok('create cluster --no-wait --json');
  expect(resourcesThatWere('adopted', adopting).sort()).toEqual(addresses);
  expect(adopting.stdout.match(/[\w-]+(?= is not running)/g)).toEqual([`${dir.infraId()}-master-2`]);
  expect(await dir.inventory()).toEqual(inventory);
  expect(await inSite(dir, lives)).toEqual(alive);
  expect(dir.read('state/stacks/bootstrap/terraform.tfstate')).not.toContain('guestinfo.ignition');

  // Machines are deleted, a search by UUID finds replicas first, and a stranger moves into our folder.
  const strangers = await inSite(dir, (tables) => {
    for (const label of ['bootstrap-source', 'master-1', 'worker-1'])
      tables.vms.delete(machineNamed(tables, dir, label).id);
    const ours = machineNamed(tables, dir, 'master-0').parentId;
    const parentId = addFolder(tables, tables.entities.get(ours).parentId, 'replicas').id;
    const replicas = ['balancer', 'bootstrap', 'worker-0'].map((label) => {
      const original = machineNamed(tables, dir, label);
      tables.vms.delete(original.id);
      const replica = addVm(tables, { name: `replica-of-${label}`, parentId, uuid: original.uuid });
      tables.vms.put(original);
      return replica;
    });
    return [...replicas, addVm(tables, { name: 'lodger', parentId: ours })];
  });
  editSettings(dir, { balancer: { image: 'registry.example.com/haproxy:3' } });
  const mending = await dir.ok('create cluster --no-wait --allow-replace --json');
  expect(machinesAmong(resourcesThatWere('created', mending))).toEqual(['balancer', 'master_1', 'worker_1']);
  await dir.ok('destroy cluster --stage bootstrap,cluster');
  expect(await machinesIn(dir)).toEqual(['balancer']);
  expect(await dir.names('vsphere_cns_volume')).toEqual(volumes);

  const { stderr } = await dir.expect(4, 'destroy cluster');
  expect(stderr).toMatch(/vsphere_folder .*lodger \(not ours\)/);
  await inSite(dir, (tables) => {
    expect(strangers.map(({ id }) => tables.vms.get(id))).toEqual(strangers);
    for (const { id } of strangers) tables.vms.delete(id);
    for (const { id } of tables.cnsVolumes.all()) tables.cnsVolumes.delete(id);
    tables.entities.delete(strangers[0].parentId);
  });
  await dir.ok('destroy cluster');
  expect(await dir.inventory()).toEqual(before);
});

test('a stale copy brings no bootstrap back, and cannot harm the next cluster of that name', slowly, async () => {
  const dir = vsphereDir({ 'compute.0.replicas': 0 });
  await dir.ok('create cluster --stage network,bootstrap');
  await inSite(dir, (tables) => {
    for (const label of ['bootstrap', 'bootstrap-source']) tables.vms.delete(machineNamed(tables, dir, label).id);
  });
  expect((await dir.run('plan --stage bootstrap')).all).toContain('add vsphere_virtual_machine.bootstrap');
  const stale = asArtifact(dir);
  await dir.ok('create cluster');
  const installed = await dir.inventory();
  await stale.ok('create cluster --no-wait');
  expect(await dir.inventory()).toEqual(installed);

  await dir.ok('destroy cluster');
  dir.setFaults({ ageCertificatesHours: 48 });
  await dir.ok('create cluster --no-wait');
  expect(dir.infraId()).not.toBe(stale.infraId());
  const newer = await dir.inventory();
  expect((await stale.expect(4, 'create cluster --skip-check guest-addresses')).stderr).toContain(dir.infraId());
  await asArtifact(stale).ok('destroy bootstrap --force');
  await asArtifact(stale).ok('destroy cluster --stage network,bootstrap,post-bootstrap,cluster');
  await stale.ok('destroy cluster');
  expect(await dir.inventory()).toEqual(newer);
});

test(
  'two clusters install from one phpIPAM subnet at once, one in jobs that share its state in S3',
  slowly,
  async () => {
    const phpipam = { url: 'https://ipam.example.com', app: 'installer', subnetId: 7 };
    const local = vsphereDir({ 'compute.0.replicas': 0 }, { addresses: { phpipam } });
    const first = InstallDir.fromFixture(
      'vsphere',
      { 'metadata.name': 'ci', 'compute.0.replicas': 1 },
      local.sandboxDir,
    );
    editSettings(first, { addresses: { phpipam } });
    await local.ok('validate');
    const before = await local.inventory();
    const job = (command, dir = new InstallDir(undefined, local.sandboxDir)) =>
      dir.ok(`${command} --state s3://clusters/ci`, { env: seaweed.env });

    await Promise.all([
      local.ok('create cluster'),
      job('create cluster --stage network', first).then(() => job('create cluster')),
    ]);
    const reserved = await local.names('phpipam_address');
    // The gateway, the name server, two balancers, six masters and a worker.
    expect(new Set(reserved).size).toBe(11);
    expect(reserved).toHaveLength(11);

    await job('destroy cluster');
    expect(await machinesIn(local)).toEqual(['balancer', ...masters]);
    expect(await recordsIn(local)).toEqual(['*.apps', 'api', 'api-int', 'balancer', ...masters]);
    await local.ok('destroy cluster');
    expect(await local.inventory()).toEqual(before);
  },
);

test(
  "with external DNS, an old copy takes no newer cluster's address, and a move needs every lock",
  slowly,
  async () => {
    const dir = vsphereDir({ 'compute.0.replicas': 0 }, { dns: 'external' });
    await dir.ok('create cluster --stage network,post-bootstrap');
    const stale = asArtifact(dir);
    await dir.ok('destroy cluster');
    await dir.ok('create cluster --stage network,post-bootstrap');
    const { stderr } = await stale.expect(4, 'create cluster --stage network,post-bootstrap');
    expect(stderr).toContain(`needs 192.0.2.10, which ${dir.infraId()}-balancer has`);

    dir.write('state/locks/external-records.json', JSON.stringify({ id: 'x', host: 'another', pid: 7, since: 'noon' }));
    const moving = await dir.expect(1, 'create manifests --state s3://clusters/moved', { env: seaweed.env });
    expect(moving.stderr).toContain('external-records is locked');
  },
);
