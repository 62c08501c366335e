import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandboxSecrets } from '../../dist/src/sandbox/vsphere/access.js';
import { contentsOf, leaks, recordingEngine } from '../support/leaks.ts';
import { machinesIn, recordsIn, vsphereDir } from '../support/vsphere.ts';

const masters = ['master-0', 'master-1', 'master-2'];

test('a cluster on vSphere is installed, left alone, given a worker and destroyed, and no secret gets out', async () => {
  const planted = { password: 'password-marker', pullSecret: 'pull-secret-marker', ignition: 'bootstrap-ign-marker' };
  const auth = Buffer.from(`user:${planted.pullSecret}`).toString('base64');
  const dir = vsphereDir({
    'platform.vsphere.vcenters.0.password': planted.password,
    pullSecret: JSON.stringify({ auths: { 'registry.example.com': { auth } } }),
  });
  const engine = recordingEngine(dir);
  const printed = [];
  async function run(command, exitCode = 0) {
    const result = await dir.expect(exitCode, `${command} --log-level debug --engine ${engine}`);
    printed.push([command, result.all]);
    return result;
  }

  await run('create manifests');
  const id = dir.infraId();
  const before = await dir.inventory();
  expect(dir.has('openshift/99_openshift-cluster-api_master-machines-0.yaml')).toBe(false);
  dir.write('manifests/marker.yaml', `{apiVersion: v1, kind: ConfigMap, metadata: {name: ${planted.ignition}}}`);

  const { stdout } = await run('create cluster --keep-bootstrap');
  expect(stdout).toContain('https://console-openshift-console.apps.lab.example.com');
  const nodes = [...masters, 'worker-0', 'worker-1'];
  expect(await machinesIn(dir)).toEqual(['balancer', 'bootstrap', 'bootstrap-source', ...nodes]);
  expect(await recordsIn(dir)).toEqual(['*.apps', 'api', 'api-int', 'balancer', 'bootstrap', ...nodes]);
  const built = (await dir.inventory()).filter(
    ({ kind, name }) => /machine|folder|pool/.test(kind) && name.startsWith(id),
  );
  expect(built.filter(({ tags }) => !tags.includes(`installer.resource-owner:${id}`))).toEqual([]);

  // While the bootstrap machine is there, and so in a state. Only the assets may hold secrets.
  const secrets = { ...planted, ...sandboxSecrets };
  const isAsset = ([path]) => path.includes('/state/assets/');
  const state = () => contentsOf(dir.file('state'));
  expect(leaks(state().filter(isAsset), secrets).join()).toMatch(/VSPHERE_PASSWORD in/);
  expect(dir.read('state/stacks/bootstrap/terraform.tfstate')).toContain(`${id}-bootstrap`);
  expect(dir.read('state/stacks/bootstrap/terraform.tfstate')).not.toContain('guestinfo.ignition');
  expect(
    leaks(
      state().filter((file) => !isAsset(file)),
      secrets,
    ),
  ).toEqual([]);

  await run('destroy bootstrap');
  expect(await machinesIn(dir)).toEqual(['balancer', ...nodes]);
  expect(await recordsIn(dir)).not.toContain('bootstrap');
  const installed = await dir.inventory();
  expect((await run('create cluster')).stderr).not.toMatch(/: applied/);
  expect(await dir.inventory()).toEqual(installed);

  // As after a change of the cluster's authority, there is a new worker.ign. The other files stay as they were.
  const pointer = ` ${atob(JSON.parse(dir.read('state/assets/ignition.json'))['worker.ign'])}`;
  for (const name of ['master.ign', 'worker.ign']) dir.write(name, pointer);
  expect((await run('create cluster', 3)).stderr).toContain('master.ign changed after machines were given it');
  rmSync(dir.file('master.ign'));
  dir.editConfig({ 'compute.0.replicas': 3 });
  const { stderr } = await run('create cluster');
  expect(dir.read('state/stacks/workers/terraform.tfstate')).toSatisfy((text) =>
    [...text.matchAll(/config\.data": ?"(\S+)"/g)].some(([, data]) => atob(data).includes(btoa(pointer))),
  );
  expect(stderr.match(/[\w-]+(?=: applied)/g)).toEqual(['node-records', 'workers']);
  expect(stderr).toMatch(/[Aa]pproved .*worker-2\.lab\.example\.com/);
  expect(await machinesIn(dir)).toEqual(['balancer', ...nodes, 'worker-2']);
  expect(await dir.inventory()).toEqual(expect.arrayContaining(installed));
  dir.editConfig({ 'compute.0.replicas': 2 });
  expect((await run('create cluster', 3)).stderr).toContain('compute');

  const left = state().filter((file) => !isAsset(file));
  await run('destroy cluster');
  expect(await dir.inventory()).toEqual(before);

  const recorded = contentsOf(dir.file('recorded'));
  expect(recorded.filter(([path]) => path.endsWith('.tfplan')).length).toBeGreaterThan(0);
  const logs = [['installer.log', dir.read('installer.log')], ...contentsOf(dir.file('timelines'))];
  expect(leaks([...printed, ...logs, ...recorded, ...left], secrets)).toEqual([]);
});
