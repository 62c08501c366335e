import { cpSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { embeddedFiles } from '../../dist/src/openshift/ignition.js';
import { InstallDir } from '../support/install-dir.ts';
import { openshiftInstall, withUsersManifests } from '../support/users-assets.ts';

const extra = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: extra, namespace: default}\n';
const inIgnition = (dir) => embeddedFiles(Buffer.from(dir.read('bootstrap.ign')), ['manifests/', 'openshift/']);
const refusal = async (dir, command, env = {}) => (await dir.expect(3, command, { env })).stderr;

test('edits reach Ignition, and what could not reach the cluster is refused', async () => {
  const dir = InstallDir.fromFixture();
  const config = dir.read('install-config.yaml');
  expect(await refusal(dir, 'create manifests', { SANDBOX_OPENSHIFT_ARCHITECTURE: 'amd64' })).toContain(
    'payload for amd64, and Power VS needs ppc64le or multi',
  );
  await dir.ok('create manifests', { env: { SANDBOX_OPENSHIFT_ARCHITECTURE: 'multi' } });
  expect(await refusal(dir, 'create cluster', { SANDBOX_OPENSHIFT_VERSION: '4.21.1' })).toContain(
    'made by openshift-install 4.22.3, and this one is 4.21.1',
  );
  dir.editConfig({ 'controlPlane.replicas': 5 });
  expect(await refusal(dir, 'create cluster')).toContain('controlPlane.replicas');
  dir.write('install-config.yaml', config);

  // Neither a broken edit nor the removal of its folder is remembered.
  const master = 'openshift/99_openshift-cluster-api_master-machines-0.yaml';
  dir.write(master, '{ broken');
  expect(await refusal(dir, 'create manifests')).toContain(master);
  rmSync(dir.file('openshift'), { recursive: true });
  await dir.ok('create manifests');
  expect(await dir.names('ibm_iam_service_id')).toEqual([]);

  const workers = 'openshift/99_openshift-cluster-api_worker-machineset-0.yaml';
  rmSync(dir.file(workers));
  dir.write('manifests/extra.yaml', extra);
  await dir.ok('create ignition-configs');
  const embedded = await inIgnition(dir);
  expect(embedded.get('manifests/extra.yaml').toString()).toBe(extra);
  expect([master, workers].map((path) => embedded.has(path))).toEqual([true, false]);
  expect(await dir.names('ibm_iam_service_id')).toHaveLength(5);
  expect(dir.read('install-config.yaml')).toBe(config);

  dir.write('manifests/extra.yaml', `${extra}data: {late: edit}\n`);
  expect(await refusal(dir, 'create cluster')).toMatch(/changed after Ignition was made[\s\S]*manifests\/extra\.yaml/);
  expect(await dir.names('ibm_is_vpc')).toEqual([]);
});

test("the user's manifests are taken with no install-config.yaml, and so is Ignition that they make later", async () => {
  const { dir, ccoctl } = await withUsersManifests();
  const serviceIds = await dir.names('ibm_iam_service_id');
  expect(dir.has('install-config.yaml')).toBe(false);

  const keyless = new InstallDir(undefined, dir.sandboxDir);
  cpSync(dir.path, keyless.path, { recursive: true });
  await openshiftInstall(keyless, 'ignition-configs');
  expect(await refusal(keyless, 'create cluster')).toMatch(/lacks the operators' secrets[\s\S]*powervs-credentials/);

  await dir.ok('create manifests');
  expect(dir.read('manifests/cluster-infrastructure-02-config.yml')).toContain(dir.infraId());
  await ccoctl();
  await openshiftInstall(dir, 'ignition-configs');
  const theirs = dir.read('bootstrap.ign');
  await dir.ok('create ignition-configs');
  rmSync(dir.file('bootstrap.ign'));
  await dir.ok('create ignition-configs');
  expect(dir.read('bootstrap.ign') === theirs).toBe(true);
  expect(await dir.names('ibm_iam_service_id')).toEqual(serviceIds);
});
