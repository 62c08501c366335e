import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fromSnapshot } from '../support/snapshots.ts';
import { openshiftInstall, withUsersManifests } from '../support/users-assets.ts';

/** Options under which openshift-install's clock is 22 hours behind. */
function yesterday(dir) {
  dir.write(
    'yesterday.cjs',
    `if (process.argv[1].includes('openshift-install')) globalThis.Date = class extends Date {
      constructor(...given) { super(...(given.length ? given : [Date.now() - 22 * 3600e3])); }
    };`,
  );
  return { env: { NODE_OPTIONS: `--require ${dir.file('yesterday.cjs')}` } };
}
const edit = (dir, name) => dir.write(name, `${dir.read(name)}\n`);

test('old Ignition is made again before any machine, unless that would lose an edit', async () => {
  const dir = await fromSnapshot('foundation');
  await dir.ok('create ignition-configs', yesterday(dir));
  const old = { bootstrap: dir.read('bootstrap.ign'), kubeconfig: dir.read('auth/kubeconfig') };

  edit(dir, 'bootstrap.ign');
  edit(dir, 'master.ign');
  const master = dir.read('master.ign');
  expect((await dir.expect(3, 'create cluster')).stderr).toContain('would lack your edits');
  expect(await dir.names('ibm_pi_instance')).toEqual([]);

  renameSync(dir.file('bootstrap.ign'), dir.file('edited.ign'));
  dir.write('bootstrap.ign', old.bootstrap);
  // By the cluster's count the old certificates are now over, and new ones are not.
  dir.setFaults({ ageCertificatesHours: 3 });
  expect((await dir.ok('create cluster --keep-bootstrap')).stderr).toContain('Made new Ignition');
  expect(dir.read('bootstrap.ign')).not.toBe(old.bootstrap);
  expect(dir.read('auth/kubeconfig')).not.toBe(old.kubeconfig);
  expect(dir.read('master.ign')).toBe(master);
});

test('old Ignition that the user made is refused before anything is created', async () => {
  const { dir, ccoctl } = await withUsersManifests();
  await ccoctl();
  await openshiftInstall(dir, 'ignition-configs', yesterday(dir).env);
  const [before, theirs] = [await dir.inventory(), dir.read('bootstrap.ign')];
  expect((await dir.expect(3, 'create cluster')).stderr).toMatch(/not enough for a bootstrap, and you made that file/);
  expect(await dir.inventory()).toEqual(before);
  expect(dir.read('bootstrap.ign') === theirs).toBe(true);
});
