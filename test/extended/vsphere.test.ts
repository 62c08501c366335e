// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Terraform must not evaluate these
import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { addVm } from '../../dist/src/sandbox/vsphere/builders.js';
import { pathOf } from '../../dist/src/sandbox/vsphere/tree.js';
import { blocksIn } from '../support/export-note.ts';
import { InstallDir, newFolder } from '../support/install-dir.ts';
import { asArtifact } from '../support/trees.ts';
import { editSettings, inSite, machinesIn, recordsIn, vsphereDir } from '../support/vsphere.ts';

const slowly = { timeout: 900_000 };
const masters = ['master-0', 'master-1', 'master-2'];

/** Without the infrastructure ID: where each machine is, by folder and resource pool. */
const placesIn = (dir) =>
  inSite(dir, (tables) => {
    const machines = tables.vms.all().filter(({ template }) => !template);
    const places = machines.map(({ name, parentId, poolId }) => [
      name.replace(`${dir.infraId()}-`, ''),
      [parentId, poolId].map((id) => pathOf(tables, id).replace(dir.infraId(), 'ID')).join(' '),
    ]);
    return Object.fromEntries(places);
  });

test('with phpIPAM and two datacenters, a stage a job, and a worker months later', slowly, async () => {
  const domain = (name, topology) => ({
    ...{ name, region: name, zone: `${name}-a`, server: 'vcenter.example.com' },
    topology: {
      ...{ datacenter: name, networks: ['machines'], ...topology },
      ...{ computeCluster: `/${name}/host/rack`, datastore: `/${name}/datastore/flash` },
    },
  });
  const folder = '/west/vm/[teams]/${ours}';
  const newTag = 'team:"b" \\ ${file("x")} %{ if } ${TfToken[TOKEN.1]}';
  const first = vsphereDir(
    {
      'platform.vsphere.vcenters.0.datacenters': ['east', 'west'],
      'platform.vsphere.failureDomains': [
        domain('east'),
        domain('west', { folder, resourcePool: '/west/host/rack/Resources/lent' }),
      ],
    },
    { addresses: { phpipam: { url: 'https://ipam.example.com', app: 'installer', subnetId: 7 } } },
    { tags: ['team:a'] },
  );
  await first.ok('validate');
  const before = await first.inventory();
  let dir = first;
  for (const stages of ['iam,network,security', 'bootstrap', 'post-bootstrap', 'cluster']) {
    await dir.ok(`create cluster --stage ${stages}`);
    dir = asArtifact(dir);
  }
  const { addresses } = await dir.json('output');
  expect(await dir.names('phpipam_address')).toContain(addresses.bootstrap);
  for (const command of ['wait-for bootstrap-complete', 'destroy bootstrap', 'wait-for install-complete'])
    await dir.ok(command);
  expect(await dir.names('phpipam_address')).not.toContain(addresses.bootstrap);
  const east = '/east/vm/ID /east/host/rack/Resources/ID';
  const west = `${folder} /west/host/rack/Resources/lent`;
  const places = { balancer: east, 'master-0': east, 'master-1': west, 'master-2': east };
  expect(await placesIn(dir)).toEqual({ ...places, 'worker-0': east, 'worker-1': west });

  // The templates have made way for newer ones, someone has deleted a worker, and the other holds a volume.
  const named = (tables, label) => tables.vms.find({ name: `${dir.infraId()}-${label}` });
  const kept = await inSite(dir, (tables) => {
    for (const { id, parentId, datastoreId } of tables.vms.all().filter(({ template }) => template)) {
      tables.vms.delete(id);
      addVm(tables, { name: 'newer', parentId, datastoreId, template: true, guestId: 'rhel9_64Guest' });
    }
    const workers = ['worker-0', 'worker-1'].map((label) => named(tables, label));
    const holder = workers.find(({ devices }) => devices.some(({ volumeId }) => volumeId));
    tables.vms.delete(workers.find((worker) => worker !== holder).id);
    return holder;
  });
  dir.editConfig({ 'compute.0.replicas': 3 });
  expect((await dir.expect(3, 'create cluster')).stderr).toMatch(/template.*rhcos/);
  editSettings(dir, { template: 'newer' }, { tags: [newTag] });
  await dir.ok('create cluster');
  await dir.ok('plan');
  expect(await placesIn(dir)).toEqual({ ...places, 'worker-0': east, 'worker-1': west, 'worker-2': east });
  await inSite(dir, (tables) => {
    expect(tables.vms.get(kept.id)).toEqual(kept);
    expect(named(tables, 'worker-2').guestId).toBe('rhel9_64Guest');
  });
  const tagged = (await dir.inventory()).filter(({ tags }) => tags.some((tag) => tag.startsWith('installer.')));
  expect(new Set(tagged.map(({ tags }) => tags.filter((tag) => tag.startsWith('team:')).join()))).toEqual(
    new Set([newTag]),
  );

  await dir.ok('destroy cluster');
  const butTemplates = (all) => all.filter(({ name }) => name !== 'rhcos' && name !== 'newer');
  expect(butTemplates(await dir.inventory())).toEqual(butTemplates(before));
});

test("with no workers, the user's DNS and balancer, and only metadata.json to destroy by", slowly, async () => {
  const dir = vsphereDir({ 'compute.0.replicas': 0 }, { dns: 'external', balancer: { external: '192.0.2.5' } });
  await dir.ok('validate');
  const before = await dir.inventory();

  const { stderr } = await dir.ok('create cluster');
  expect(stderr).toMatch(/api-int\.lab\.example\.com\. +60 IN A +192\.0\.2\.5/);
  expect(stderr).toContain('80 and 443 to 192.0.2.11, 192.0.2.12, 192.0.2.13');
  expect(stderr).toContain('Take 192.0.2.10 out of your balancer');
  expect(await machinesIn(dir)).toEqual(masters);
  expect((await dir.json('list clusters --platform vsphere')).map(({ infraId }) => infraId)).toEqual([dir.infraId()]);

  const lost = new InstallDir(undefined, dir.sandboxDir);
  cpSync(dir.file('metadata.json'), lost.file('metadata.json'));
  expect((await lost.ok('destroy cluster')).stderr).toContain('its DNS records and addresses cannot be found');
  expect(await dir.inventory()).toEqual(before);
});

test('another team applies all but bootstrap by the note of an export', slowly, async () => {
  const dir = vsphereDir({ 'compute.0.replicas': 1 });
  const out = newFolder();
  await dir.ok(`synth --stage network,post-bootstrap,cluster --out ${out}`);
  const note = readFileSync(join(out, 'README.md'), 'utf8');

  const serving = dir.run('sandbox serve');
  const [exports] = await once(serving.stdout, 'data');
  const env = { PATH: process.env.PATH, HOME: newFolder(), TF_CLI_ARGS_apply: '-auto-approve' };
  const script = [exports, ...blocksIn(note, 'sh')].join('\n');
  await execa('sh', ['-ec', script], { cwd: out, env, extendEnv: false, stdin: 'ignore' });
  serving.kill();
  await serving;
  const theirs = await dir.inventory();

  cpSync(out, dir.path, { recursive: true });
  dir.write('installer.yaml', dir.read('installer.yaml') + blocksIn(note, 'yaml')[0]);
  await dir.ok('create cluster');
  const machines = ['balancer', ...masters, 'worker-0'];
  expect(await machinesIn(dir)).toEqual(machines);
  expect(await recordsIn(dir)).toEqual(['*.apps', 'api', 'api-int', ...machines]);

  const infraId = dir.infraId();
  await dir.ok('destroy cluster');
  const lasting = ({ kind, name }) => `${kind} ${name.replace(infraId, 'ID')}`;
  expect((await dir.inventory()).map(lasting)).toEqual(expect.arrayContaining(theirs.map(lasting)));
});
