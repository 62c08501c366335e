import { expect, test } from 'vitest';
import { loadConfig } from '../../dist/src/cli/load-config.js';
import { withPlace } from '../../dist/src/cli/next-command.js';
import { localStore } from '../../dist/src/cli/open-state.js';
import { platformOf } from '../../dist/src/cli/platform.js';
import { assetKeys } from '../../dist/src/openshift/layout.js';
import { ClusterState } from '../../dist/src/state/cluster-state.js';
import { InstallDir, installer, newFolder } from '../support/install-dir.ts';
import { vsphereDir } from '../support/vsphere.ts';

test("a command with no config takes the directory's platform, and otherwise the flag's", async () => {
  const dir = new InstallDir();
  const store = localStore(dir.path);
  const chosen = (platform = undefined) => platformOf({ dir: dir.path, platform }, store);
  dir.write('install-config.yaml', 'platform: [');
  expect([await chosen(), await chosen('vsphere')]).toEqual(['powervs', 'vsphere']);

  dir.write('installer.yaml', 'vsphere: {}');
  expect([await chosen(), await chosen('powervs')]).toEqual(['vsphere', 'powervs']);

  dir.write('install-config.yaml', 'platform: {vSphere: {}}');
  expect(await chosen()).toBe('vsphere');
  await expect(chosen('powervs')).rejects.toThrow(/--platform is powervs, and .* a vsphere cluster/);
  dir.write('metadata.json', '{"infraID": "demo-x7k2p", "powervs": {}}');
  expect(await chosen()).toBe('powervs');
  await store.write(assetKeys.config, 'platform: {vsphere: {}}');
  expect(await chosen()).toBe('vsphere');

  expect(withPlace('`installer list clusters`, `installer status`', { dir: '.', platform: 'vsphere' })).toBe(
    '`installer list clusters --platform vsphere`, `installer status`',
  );
});

test('after the manifests, only what the platform lets change is taken from the file', async () => {
  const dir = InstallDir.fromFixture('vsphere', { 'compute.0.replicas': 2 });
  const state = new ClusterState(localStore(dir.path));
  const load = (compare) => loadConfig(dir.path, state, { compare });
  const { driver, source } = await load(true);
  await state.store.write(assetKeys.config, driver.storedCopy(source));
  await state.createIdentity({ infraId: 'demo-x7k2p', release: '4.18.0' });
  expect((await load(true)).amendment).toEqual({ addsWorkers: false });

  dir.editConfig({ 'compute.0.replicas': 3 });
  expect(await load(true)).toMatchObject({ config: { compute: { replicas: 3 } }, amendment: { addsWorkers: true } });

  dir.editConfig({ 'compute.0.replicas': 1 });
  await expect(load(true)).rejects.toThrow('lowers the number of workers from 2 to 1');
  expect((await load(false)).config.compute.replicas).toBe(2);

  dir.editConfig({ 'compute.0.replicas': 2, baseDomain: 'other.example.com' });
  await expect(load(true)).rejects.toThrow(/has changed since the manifests were made[\s\S]*baseDomain/);
  dir.write('install-config.yaml', 'platform: [');
  expect((await load(false)).config.baseDomain).not.toBe('other.example.com');
});

test('with an empty directory, the platform is the one that there is an account for', async () => {
  const list = (env) => installer(['list', 'clusters', '--dir', newFolder()], { env });
  expect((await list({ VSPHERE_SERVER: 'vcenter.example.test' })).stderr).toMatch(/^Error: The user for vCenter/);
  expect((await list({})).stderr).toContain('--platform names another');
});

test("every missing secret is named once, and the graph is that of the directory's settings", async () => {
  const phpipam = { url: 'https://ipam.example.test', app: 'installer', subnetId: 7 };
  const dir = vsphereDir({ 'platform.vsphere.vcenters.0.password': null }, { addresses: { phpipam } });
  const { stderr, exitCode } = await installer(['validate', '--dir', dir.path]);
  expect(exitCode).toBe(3);
  const named = stderr.match(/VSPHERE_PASSWORD|PHPIPAM_TOKEN|DNS_UPDATE_KEYSECRET/g);
  expect(named.sort()).toEqual(['DNS_UPDATE_KEYSECRET', 'PHPIPAM_TOKEN', 'VSPHERE_PASSWORD']);

  const { steps } = await vsphereDir({}, { dns: 'external' }).json('graph');
  expect(steps.map(({ name }) => name).filter((name) => name.includes('record'))).toEqual(['external-records']);
});
