import { X509Certificate } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaNode } from 'execa';
import * as fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { createIgnitionConfigs, createManifests } from '../../src/sandbox/openshift-install/create.js';
import { loadInstallConfig } from '../../src/sandbox/openshift-install/platforms.js';
import { chosenRelease } from '../../src/sandbox/openshift-install/release.js';
import { installConfig, openSandbox } from './cluster-bench.ts';

let sandbox: Awaited<ReturnType<typeof openSandbox>>;
beforeAll(async () => {
  sandbox = await openSandbox();
});
afterAll(() => sandbox.close());

const run = (args, env = {}) =>
  execaNode('dist/src/sandbox/openshift-install/main.js', args, { env, extendEnv: false, reject: false });

function directory(config: object = installConfig(), overrides = {}) {
  const dir = mkdtempSync(join(sandbox.root, 'install-'));
  writeFileSync(join(dir, 'install-config.yaml'), stringify(config));
  const env = { ...sandbox.env, POWERVS_AUTH_FILEPATH: `${dir}.json`, ...overrides };
  return {
    dir,
    env,
    release: chosenRelease(env),
    log: () => {},
    read: (name) => readFileSync(join(dir, name), 'utf8'),
  };
}

test('prints its release and boot images without a cloud', async () => {
  const [version, stream] = await Promise.all([
    run(['version'], { SANDBOX_OPENSHIFT_VERSION: '4.15', SANDBOX_OPENSHIFT_ARCHITECTURE: 'amd64' }),
    run(['coreos', 'print-stream-json']),
  ]);
  expect(version.stdout).toMatch(/^openshift-install 4\.15\.0\n.*\nrelease image \S+\nrelease architecture amd64$/);
  expect(JSON.parse(stream.stdout).architectures.ppc64le.images.powervs.regions['eu-de'].bucket).toBe(
    'rhcos-powervs-images-eu-de',
  );
});

test('exits with 3 on an unknown field', async () => {
  const { dir, env } = directory({ ...installConfig(), colour: 'red' });
  const { exitCode, stderr } = await run(['create', 'manifests', '--dir', dir, '--log-level=error'], env);
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining('unknown field "colour"')]);
});

test('consumes the config, then the manifests, and embeds what the user added', async () => {
  const install = directory();
  await createManifests(install);
  expect(install.read('manifests/cluster-config.yaml')).not.toContain('auths');
  const id = parse(install.read('manifests/cluster-infrastructure-02-config.yml')).status.infrastructureName;
  expect(id).toMatch(/^demo-\w{5}$/);
  expect(parse(install.read('openshift/99_openshift-cluster-api_master-machines-2.yaml'))).toMatchObject({
    metadata: { name: `${id}-master-2` },
    spec: { providerSpec: { value: { processors: '0.5', systemType: 's922', image: { name: `rhcos-${id}` } } } },
  });
  writeFileSync(join(install.dir, 'manifests/mine.yaml'), 'kind: Mine\n');

  await createIgnitionConfigs(install);
  expect(readdirSync(install.dir).sort()).toEqual([
    ...['.openshift_install_state.json', 'auth', 'bootstrap.ign', 'cluster-api'],
    ...['master.ign', 'metadata.json', 'worker.ign'],
  ]);
  expect(JSON.parse(install.read('metadata.json'))).toMatchObject({ infraID: id, powervs: { region: 'dal' } });
  const bootstrap = install.read('bootstrap.ign');
  expect(bootstrap.length).toBeGreaterThan(250_000);
  const embedded = (path) =>
    atob(
      JSON.parse(bootstrap)
        .storage.files.find((file) => file.path === path)
        .contents.source.split(',')[1],
    );
  expect(embedded('/opt/openshift/manifests/mine.yaml')).toBe('kind: Mine\n');
  const { validFrom, validTo } = new X509Certificate(embedded('/opt/openshift/tls/kubelet-signer.crt'));
  expect(Date.parse(validTo) - Date.parse(validFrom)).toBe(24 * 3600_000);

  await createIgnitionConfigs(install);
  expect(install.read('bootstrap.ign')).toBe(bootstrap);
});

test('cannot make Ignition from manifests without its state file', async () => {
  const install = directory();
  await createManifests(install);
  rmSync(join(install.dir, '.openshift_install_state.json'));
  await expect(createIgnitionConfigs(install)).rejects.toThrow('Install Config');
});

test('gives the names and metadata of 4.15 when asked', async () => {
  const install = directory(installConfig(), { SANDBOX_OPENSHIFT_VERSION: '4.15' });
  await createManifests(install);
  expect(install.read('manifests/cloud-provider-config.yaml')).toMatch(/g2VpcSubnetNames = vpc-subnet-demo-\w{5}\n/);
  await createIgnitionConfigs(install);
  expect(JSON.parse(install.read('metadata.json')).powervs).not.toHaveProperty('vpcName');
});

test('writes the key to the credentials file, which then beats the environment', async () => {
  const install = directory();
  await createManifests(install);
  expect(JSON.parse(readFileSync(install.env.POWERVS_AUTH_FILEPATH, 'utf8')).apikey).toBe(sandbox.account.apiKey);
  writeFileSync(install.env.POWERVS_AUTH_FILEPATH, '{"apikey":"stale"}');
  await expect(createIgnitionConfigs(install)).rejects.toThrow('identity/token: 400');
});

test.for([
  ['an unquoted fraction', { controlPlane: { platform: { powervs: { processors: 0.5 } } } }, {}, 'must be quoted'],
  ['a missing zone', { baseDomain: 'example.org' }, {}, 'DNS zone "example.org" not found'],
  ['no key', {}, { IC_API_KEY: '' }, 'IBM Cloud API Key'],
  ['no endpoint', {}, { IBMCLOUD_IAM_API_ENDPOINT: '' }, 'IBMCLOUD_IAM_API_ENDPOINT is not set'],
])('refuses %s and keeps the config', async ([, fields, env, message]) => {
  const install = directory({ ...installConfig(), ...fields }, env);
  await expect(createManifests(install)).rejects.toThrow(message);
  expect(readdirSync(install.dir)).toEqual(['install-config.yaml']);
});

test('reads keys in any letter case', async () => {
  const invocation = directory();
  const source = stringify(installConfig());
  const recase = (upper) =>
    source.replace(/^[ -]*\w+:/gm, (key) => (upper.pop() ? key.toUpperCase() : key.toLowerCase()));
  await fc.assert(
    fc.property(fc.array(fc.boolean(), { minLength: 14 }), (upper) => {
      expect(loadInstallConfig(recase([...upper]), invocation)).toEqual(loadInstallConfig(source, invocation));
    }),
    { seed: 1, numRuns: 20 },
  );
});
