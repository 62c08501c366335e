import { truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withPlace } from '../../src/cli/next-command.js';
import { InstallDir } from '../support/install-dir.ts';

test('preflight stops a create before the manifests fix the config, with all failures together', async () => {
  const dir = InstallDir.fromFixture('demo', {
    'metadata.name': '4demo',
    'networking.machineNetwork': [{ cidr: '10.240.0.0/24' }],
  });
  const { stderr } = await dir.expect(3, 'create cluster --engine /nowhere/terraform --openshift-install /nowhere/oi');
  for (const cause of ['metadata.name', 'networking.machineNetwork', '/nowhere/terraform', '/nowhere/oi'])
    expect(stderr).toContain(cause);
  expect(dir.has('state/identity.json')).toBe(false);

  dir.editConfig({ 'metadata.name': 'demo' });
  expect(await dir.json('validate --skip-check overlap')).toMatchObject({ valid: true, warnings: [] });
});

test('oversized and pathological files are refused by name', async () => {
  const dir = InstallDir.fromFixture();
  const config = dir.read('install-config.yaml');
  const levels = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);
  const cases = {
    'larger than the limit of 1 MiB': `${config}#${'x'.repeat(2 ** 20)}`,
    'aliases expand to too much data': `a0: &a0 [x]\n${levels.join('\n')}`,
    '50000 YAML tokens': `a: [${'1,'.repeat(500_000)}]`,
  };
  for (const [cause, text] of Object.entries(cases)) {
    dir.write('install-config.yaml', text);
    expect((await dir.expect(3, 'validate --offline')).stderr).toContain(cause);
  }

  dir.write('install-config.yaml', config);
  dir.write('bootstrap.ign', '');
  truncateSync(dir.file('bootstrap.ign'), 64 * 2 ** 20 + 1);
  expect((await dir.expect(3, 'create cluster')).stderr).toContain('bootstrap.ign is larger than the limit of 64 MiB');
});

test('settings in installer.yml are refused, not ignored', async () => {
  const dir = InstallDir.fromFixture();
  dir.write('installer.yml', 'apiAllowedCidrs: [192.0.2.0/24]');
  expect((await dir.expect(3, 'validate --offline')).stderr).toContain('Rename it to installer.yaml');
});

test('advice carries the flags that chose the cluster, quoted for a shell', () => {
  const advice = 'Run `installer destroy cluster`, or `oc get co`, or `installer status --dir x`.';
  expect(withPlace(advice, { dir: '.' })).toBe(advice);
  expect(withPlace('`installer plan --help`', { dir: 'x' })).toBe('`installer plan --help`');
  expect(withPlace(advice, { dir: "it's $here", state: 's3://b/p' })).toBe(
    "Run `installer destroy cluster --dir 'it'\\''s $here' --state s3://b/p`, or `oc get co`, or `installer status --dir x --state s3://b/p`.",
  );
});
