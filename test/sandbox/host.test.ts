import { cpSync, existsSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
// The built client, because it starts the program that lies beside it.
import { connectSandbox, stopSandbox } from '../../dist/src/sandbox/host/client.js';

const existing = {
  resourceGroup: 'demo',
  baseDomain: 'example.com',
  publish: 'External',
  zone: 'dal10',
  vpcRegion: 'us-south',
  vpcName: 'shared',
};
const sharedVpc = expect.objectContaining({ kind: 'ibm_is_vpc', name: 'shared' });

function newDir() {
  const dir = mkdtempSync(join(tmpdir(), 'host-'));
  onTestFinished(async () => {
    await stopSandbox(dir);
    rmSync(dir, { recursive: true, force: true });
  });
  return dir;
}

test('clients that start at once share one private host, which serves Terraform and the stand-in', async () => {
  const dir = newDir();
  const clients = await Promise.all([1, 2, 3].map(() => connectSandbox({ dir })));
  expect(new Set(clients.map(({ pid }) => pid)).size).toBe(1);
  const [sandbox] = clients;
  expect(sandbox.speed).toBe(1000);
  expect((await connectSandbox({ dir, speed: 50_000 })).speed).toBe(50_000);
  expect((await connectSandbox({ dir })).speed).toBe(50_000);
  expect(statSync(dirname(dirname(sandbox.binDir))).mode & 0o777).toBe(0o700);

  const cwd = newDir();
  const terraform = { required_providers: { ibm: { source: 'IBM-Cloud/ibm' } } };
  writeFileSync(
    join(cwd, 'main.tf.json'),
    JSON.stringify({ terraform, resource: { ibm_is_vpc: { it: { name: 'shared' } } } }),
  );
  await execa('terraform', ['apply', '-auto-approve'], {
    cwd,
    env: { ...sandbox.terraformEnv, CHECKPOINT_DISABLE: '1' },
  });
  expect(await sandbox.inventory()).toContainEqual(sharedVpc);
  expect((await sandbox.requestCounts()).POST).toBe(1);
  expect((await execa(join(sandbox.binDir, 'openshift-install'), ['version'])).stdout).toContain('release image');

  expect(await stopSandbox(dir)).toBe(true);
  await sandbox.closed;
  expect(existsSync(sandbox.cacheDir)).toBe(false);
  expect(await stopSandbox(dir)).toBe(false);
});

test('the account survives a kill, and a copy gets a host of its own, which goes with its directory', async () => {
  const [dir, copy] = [newDir(), newDir()];
  const first = await connectSandbox({ dir, existing });
  cpSync(dir, copy, { recursive: true });
  const copied = await connectSandbox({ dir: copy });
  expect(copied.pid).not.toBe(first.pid);
  expect(await copied.inventory()).toContainEqual(sharedVpc);
  rmSync(copy, { recursive: true });
  await copied.closed;
  expect(existsSync(copy)).toBe(false);

  process.kill(first.pid, 'SIGKILL');
  await first.closed;
  await expect(first.inventory()).rejects.toThrow('The sandbox has stopped');
  expect(await (await connectSandbox({ dir })).inventory()).toContainEqual(sharedVpc);
});

test('a host that cannot start says why', async () => {
  const dir = newDir();
  writeFileSync(join(dir, 'account.json'), '{');
  await expect(connectSandbox({ dir })).rejects.toThrow(/did not start: .*cannot be read/);
});
