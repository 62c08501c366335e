import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { InstallDir, installer } from '../support/install-dir.ts';
import { fromSnapshot } from '../support/snapshots.ts';

test('a directory stays a sandbox, and a real one never becomes one', async () => {
  const dir = await fromSnapshot('foundation');
  const unflagged = await installer(['create', 'manifests', '--dir', dir.path]);
  expect(unflagged.exitCode, unflagged.all).toBe(0);
  expect(unflagged.stderr).toContain(`Sandbox: the cloud and all times are simulated, in ${dir.sandboxDir}`);

  // All that tells it from a real cluster's directory.
  rmSync(dir.file('state/sandbox.json'));
  expect((await dir.expect(3, 'destroy cluster')).stderr).toContain('cannot be mixed with a sandbox');
  expect(await dir.names('ibm_is_vpc')).toHaveLength(1);
});

test('serve prints what a shell needs and lasts until stop, and the account outlives it', async () => {
  const dir = InstallDir.fromFixture('demo', { 'platform.powervs.powervsResourceGroup': 'team' });
  const serving = dir.run('sandbox serve');
  const [exports] = await once(serving.stdout, 'data');
  const script = `${exports}\nopenshift-install create manifests --dir "$1"`;
  await execa('sh', ['-ec', script, 'sh', dir.path], { env: { HOME: dir.path }, extendEnv: false });
  expect(dir.has('manifests')).toBe(true);

  const inventory = await dir.json('sandbox inventory');
  expect(inventory).toContainEqual({ kind: 'ibm_resource_group', name: 'team', id: expect.any(String), tags: [] });
  expect(await dir.json('sandbox stop')).toEqual({ stopped: true });
  expect((await serving).exitCode).toBe(0);
  expect(await dir.json('sandbox stop')).toEqual({ stopped: false });
  expect(await dir.inventory()).toEqual(inventory);
});
