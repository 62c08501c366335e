import { readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { withEncryption } from '../../src/state/encrypted-store.js';
import { s3Access } from '../../src/state/s3-access.js';
import { S3Store } from '../../src/state/s3-store.js';
import { InstallDir, installer, newFolder, root } from '../support/install-dir.ts';
import { startSeaweed } from '../support/seaweed.ts';
import { fromSnapshot } from '../support/snapshots.ts';
import { treeOf } from '../support/trees.ts';

let seaweed: Awaited<ReturnType<typeof startSeaweed>>;
beforeAll(async () => {
  seaweed = await startSeaweed();
});
afterAll(() => seaweed?.stop());

const storeAt = (url) => new S3Store(s3Access(url, seaweed.env));
const pipeline = join(root, 'docs/examples/pipeline.yml');

async function contentsOf(store) {
  const keys = await store.list('');
  return Object.fromEntries(await Promise.all(keys.map(async (key) => [key, `${await store.read(key)}`])));
}

test('of many conditional writes one wins, and prefixes do not see each other', async () => {
  const [store, neighbour] = [storeAt('s3://clusters/race'), storeAt('s3://clusters/race-2')];
  await store.requireConditionalWrites();
  const won = await Promise.all(Array.from({ length: 8 }, (_, index) => store.create('locks/a.json', `${index}`)));
  expect(won.filter(Boolean)).toHaveLength(1);
  await neighbour.write('locks/b.json', '');
  expect(await contentsOf(store)).toEqual({ 'locks/a.json': `${won.indexOf(true)}` });
  await Promise.all([store.remove('locks/a.json'), store.remove('never-there')]);
  expect(await store.read('locks/a.json')).toBeUndefined();
});

test('the pipeline passes actionlint', async () => {
  const { exitCode, all } = await execa('actionlint', [pipeline], { all: true, reject: false });
  expect(exitCode, all).toBe(0);
});

test("the pipeline's jobs install a cluster, each from an empty directory", { timeout: 900_000 }, async () => {
  const url = 's3://clusters/ci/demo';
  const account = InstallDir.fromFixture();
  const before = await account.json('sandbox inventory');
  const workflow = parse(readFileSync(pipeline, 'utf8'));
  const { env } = seaweed;
  const context = {
    'vars.STATE_URL': url,
    'vars.STATE_ENDPOINT': env.AWS_ENDPOINT_URL_S3,
    'secrets.STATE_ACCESS_KEY_ID': env.AWS_ACCESS_KEY_ID,
    'secrets.STATE_SECRET_ACCESS_KEY': env.AWS_SECRET_ACCESS_KEY,
    'secrets.STATE_PASSPHRASE': env.INSTALLER_STATE_PASSPHRASE,
    'secrets.IC_API_KEY': 'a sandbox ignores this',
    'secrets.INSTALL_CONFIG': account.read('install-config.yaml'),
  };
  const filled = (variables = {}) =>
    Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, context[value.slice(3, -2).trim()]]));
  const bin = newFolder();
  const command = `'${process.execPath}' '${join(root, 'dist/src/cli/main.cjs')}' --sandbox-dir '${account.sandboxDir}'`;
  writeFileSync(join(bin, 'installer'), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });

  const runs = {};
  const runJob = async ({ needs = [], steps }) => {
    await Promise.all([needs].flat().map((name) => runs[name]));
    const dir = new InstallDir(undefined, account.sandboxDir);
    const runner = { HOME: newFolder(), RUNNER_TEMP: dir.path, PATH: `${bin}:${process.env.PATH}` };
    for (const step of steps) {
      const variables = { ...runner, AWS_EC2_METADATA_DISABLED: 'true', ...filled(workflow.env), ...filled(step.env) };
      const { all } = await execa('bash', ['-ec', step.run], { env: variables, extendEnv: false, all: true });
      expect(all).not.toMatch(/\(node:\d+\)|deprecat/i);
    }
    return dir;
  };
  for (const [name, job] of Object.entries(workflow.jobs)) runs[name] = runJob(job);
  await Promise.allSettled(Object.values(runs));
  const last = await runs.finish;

  // Any later job gets auth/ back, and remembers the store.
  const later = new InstallDir(undefined, account.sandboxDir);
  const status = JSON.parse(
    (await installer(['status', '--json', '--dir', later.path, '--state', url], { env })).stdout,
  );
  expect(status).toMatchObject({ phase: 'installed', bootstrap: 'destroyed', locks: [], next: null });
  expect(treeOf(later.file('auth'))).toEqual(treeOf(last.file('auth')));
  expect(treeOf(later.file('auth')).kubeconfig.mode).toBe(0o600);
  expect(Object.keys(treeOf(later.file('state')))).toEqual(['store.json']);
  const masters = JSON.parse((await later.ok('output control_plane_addresses --json', { env })).stdout);
  expect((await account.names('ibm_is_lb_pool_member')).filter((name) => /:(6443|22623)$/.test(name)).sort()).toEqual(
    Object.values(masters)
      .flatMap((address) => [`${address}:22623`, `${address}:6443`, `${address}:6443`])
      .sort(),
  );

  const stored = await contentsOf(storeAt(url));
  expect(JSON.parse(stored['stacks/network/terraform.tfstate']).resources.length).toBeGreaterThan(0);
  for (const [key, text] of Object.entries(stored))
    if (/^(assets|steps)\//.test(key)) expect(text, key).toMatch(/^[\w-]+\.\.[\w-]+\.[\w-]+\.[\w-]+$/);
  const everything = JSON.stringify([stored, last.read('installer.log'), treeOf(last.file('state'))]);
  for (const secret of [
    env.AWS_ACCESS_KEY_ID,
    env.AWS_SECRET_ACCESS_KEY,
    env.INSTALLER_STATE_PASSPHRASE,
    'ZGVtbzpub3Q',
    'X-Amz-Signature',
  ])
    expect(everything).not.toContain(secret);

  const empty = new InstallDir(undefined, account.sandboxDir);
  await empty.ok(`plan --state ${url} --stage security`, { env });
  expect(treeOf(empty.path)).toEqual({});
  expect(await contentsOf(storeAt(url))).toEqual(stored);

  await empty.ok(`destroy cluster --state ${url}`, { env });
  expect(await account.inventory()).toEqual(before);
  expect(await storeAt(url).list('')).toEqual(['key.jwe', 'last-destroyed', 'sandbox.json']);
});

test('a directory moves to a store with nothing lost, and its old copies are refused', {
  timeout: 600_000,
}, async () => {
  const url = 's3://clusters/moved';
  const { env } = seaweed;
  const dir = await fromSnapshot('foundation');
  const old = await dir.copy();
  const raw = storeAt(url);
  const local = treeOf(dir.file('state'));

  expect((await dir.ok(`status --state ${url}`, { env })).stderr).toContain('has not moved');
  expect(await raw.list('')).toEqual([]);
  expect(treeOf(dir.file('state'))).toEqual(local);

  const { stderr } = await dir.ok(`create cluster --stage security --state ${url}`, { env });
  expect(stderr).toContain(`Moved the state to ${url}`);
  expect(stderr).toContain('security: unchanged');
  expect(Object.keys(treeOf(dir.file('state')))).toEqual(['store.json']);
  const moved = await contentsOf(await withEncryption(raw, env.INSTALLER_STATE_PASSPHRASE, { writes: false }));
  for (const [key, { text }] of Object.entries(local)) if (key !== 'sandbox.json') expect(moved[key], key).toBe(text);

  const refuses = async (place, exitCode, command, changes, message) =>
    expect((await place.expect(exitCode, command, { env: { ...env, ...changes } })).stderr).toContain(message);
  await refuses(old, 3, `create cluster --state ${url}`, {}, 'is an old copy');
  await refuses(dir, 3, 'status --state s3://clusters/other', {}, `belongs to the cluster at ${url}`);
  await refuses(dir, 3, 'status', { INSTALLER_STATE_PASSPHRASE: 'another' }, 'is not the passphrase');
  await refuses(dir, 3, 'status', { INSTALLER_STATE_PASSPHRASE: '' }, 'needs INSTALLER_STATE_PASSPHRASE');
  await refuses(dir, 1, 'status', { AWS_SECRET_ACCESS_KEY: 'another' }, '403 SignatureDoesNotMatch');
  await refuses(old, 1, 'status --state s3://no-such-bucket/x', {}, 'Create the bucket no-such-bucket');

  // A runner with our host name was cancelled while it applied, and left both its lock and Terraform's.
  const holder = { id: 'x', host: hostname(), system: 'another', pid: 4_000_000, since: '2026-01-01T00:00:00Z' };
  await raw.write('locks/iam.json', JSON.stringify(holder));
  await raw.write('stacks/iam/terraform.tfstate.tflock', JSON.stringify({ ID: 'x' }));
  await refuses(dir, 1, 'create cluster --stage iam', {}, 'run `installer unlock');
  expect((await dir.ok('unlock', { env })).stdout).toContain('Cleared iam, held by process 4000000');
  await dir.ok('create cluster --stage iam', { env });
  expect((await raw.list('')).filter((key) => key.includes('lock'))).toEqual([]);
});
