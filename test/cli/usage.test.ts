import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { examples, wordsOf } from '../../dist/src/cli/help.js';
import { buildProgram } from '../../dist/src/cli/program.js';
import { parseSettings } from '../../dist/src/config/settings.js';
import { findApiKey } from '../../dist/src/ibm/credentials.js';
import { stageNames } from '../../dist/stages/stages.js';
import { InstallDir, installer, newFolder, root } from '../support/install-dir.ts';

const everyCommand = (command) => [command, ...command.commands.flatMap(everyCommand)];

test.each(
  Object.values(examples)
    .flat()
    .filter((example) => !example.startsWith('completion')),
)('the example "%s" parses', async (example) => {
  const start = vi.fn();
  const program = buildProgram(start);
  for (const command of everyCommand(program)) command.exitOverride();
  await program.parseAsync(example.split(' > ')[0].split(' '), { from: 'user' });
  expect(start).toHaveBeenCalledOnce();
});

test('docs/commands.md has every command and flag', () => {
  const page = readFileSync(join(root, 'docs/commands.md'), 'utf8');
  const names = everyCommand(buildProgram()).flatMap((command) => [
    wordsOf(command).join(' '),
    ...command.options.map(({ long }) => long),
  ]);
  expect(names.filter((name) => name && !page.includes(`\`${name}`))).toEqual([]);
});

test("compiled code is cached among the user's own files, and a cache that cannot be written does no harm", async () => {
  const [HOME, TMPDIR] = [newFolder(), newFolder()];
  const cached = await installer(['schema'], { env: { HOME, TMPDIR, XDG_CACHE_HOME: undefined } });
  const files = readdirSync(HOME, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files[0].parentPath).toContain('/installer/node/');
  expect(readdirSync(TMPDIR)).toEqual([]);

  const uncached = await installer(['schema'], { env: { HOME: '/dev/null', XDG_CACHE_HOME: undefined } });
  expect(uncached).toMatchObject({ exitCode: 0, all: cached.stdout });
});

test.each(['status', 'schema'])(
  '%s works for a user who has no home folder, as in some containers',
  async (command) => {
    const homeless = join(newFolder(), 'homeless.cjs');
    writeFileSync(homeless, "require('node:os').homedir = () => { throw new Error('no home'); };");
    const { exitCode, stderr } = await installer([command], {
      cwd: newFolder(),
      env: { NODE_OPTIONS: `--require ${homeless}` },
    });
    expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '' });
  },
);

test('an older Node is refused before anything runs', async () => {
  const older = "--import=data:text/javascript,Object.defineProperty(process.versions,'node',{value:'24.15.0'})";
  const { exitCode, stdout, stderr } = await installer(['status'], { env: { NODE_OPTIONS: older } });
  expect({ exitCode, stdout, stderr }).toEqual({
    exitCode: 1,
    stdout: '',
    stderr: 'The installer needs Node 26 or later, and this is Node 24.15.0.',
  });
});

test('--help has examples, and loads no library but those that read the command line', async () => {
  const hooks = join(newFolder(), 'hooks');
  writeFileSync(
    `${hooks}.cjs`,
    `const { appendFileSync } = require('node:fs');
    require('node:module').registerHooks({
      load(url, context, next) { appendFileSync(${JSON.stringify(`${hooks}.log`)}, url + '\\n'); return next(url, context); },
    });`,
  );
  const { stdout } = await installer(['create', 'cluster', '--help'], {
    env: { NODE_OPTIONS: `--require ${hooks}.cjs` },
  });
  expect(stdout).toContain('Examples:\n  installer create cluster');
  const files = readFileSync(`${hooks}.log`, 'utf8').match(/^file:.*/gm);
  expect(files.filter((url) => url.includes('/node_modules/'))).toEqual([]);
  // The bundle is minified, so only its size tells what it holds. Commander is most of it.
  expect(files.reduce((sum, url) => sum + readFileSync(new URL(url)).length, 0)).toBeLessThan(110_000);
});

test.each([
  ['craete cluster', 'Did you mean create?'],
  ['create clustr', 'Did you mean cluster?'],
  ['destroy cluster --dryrun', 'Did you mean --dry-run?'],
  ['create cluster --timeout 5', 'with its unit'],
  ['create install-config --pull-secret={"auths":"hunter2"}', "Unknown option '--pull-secret'"],
  ['create install-config --pull-secret-file {"auths": "hunter2"}', 'Expected 0 arguments but got 1.'],
  ['wait-for', 'bootstrap-complete, install-complete'],
])('"%s" is a usage error, in JSON too', async (line, message) => {
  const { exitCode, stdout, all } = await installer([...line.split(' '), '--json']);
  expect(exitCode).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ type: 'error', exitCode: 1, message: expect.stringContaining(message) });
  expect(all).not.toContain('hunter2');
});

test('the JSON Schema and the reader agree on installer.yaml', async () => {
  const accepts = new Ajv({ validateFormats: false, allowUnionTypes: true }).compile(
    JSON.parse((await installer(['schema'])).stdout),
  );
  const site = 'gateway: 192.0.2.1, nameservers: [192.0.2.53], addresses: {range: 192.0.2.10-192.0.2.40}';
  const good = [
    `vsphere: {${site}, dns: external, insecure: true}`,
    `vsphere: {${site}, dns: {server: ns, keyName: a}}`,
    readFileSync(join(root, 'fixtures/vsphere/installer.yaml'), 'utf8'),
    'tags: [team:a]',
    'lifecycles: {network: warn}',
    'outputs: {iam: a.json, network: [b, c]}',
    'image: shared',
  ];
  const bad = [
    `vsphere: {${site}}`,
    `vsphere: {${site}, dns: {server: ns}}`,
    `vsphere: {${site}, dns: {server: ns, keyName: a, keySecret: b}}`,
    'tag: []',
    'tags: a',
    'lifecycles: {netwrk: warn}',
    'lifecycles: {iam: off}',
    'outputs: {iam: []}',
    'image: own',
  ];
  const read = (text) => parseSettings(Buffer.from(text), 'installer.yaml', { stages: stageNames });
  for (const text of [...good, ...bad]) expect(accepts(parse(text)), text).toBe(good.includes(text));
  for (const text of good) read(text);
  for (const text of bad) expect(() => read(text)).toThrow('problem');
});

test('create install-config takes flags, keeps secrets to itself and never overwrites', async () => {
  const [files, dir] = [new InstallDir(), new InstallDir().stoppedAfterTest()];
  const { pullSecret, sshKey } = parse(readFileSync(join(root, 'fixtures/demo/install-config.yaml'), 'utf8'));
  files.write('secret', JSON.stringify(JSON.parse(pullSecret), null, 2));
  files.write('key.pub', `${sshKey}\n`);

  const refused = await dir.expect(3, [
    'create',
    'install-config',
    '--zone',
    'dal1O',
    '--pull-secret-file',
    pullSecret,
  ]);
  expect(refused.stderr).toContain('needed: --name, --resource-group, --base-domain, --ssh-key-file.');
  expect(refused.stderr).toContain('Did you mean "dal10"?');
  expect(refused.stderr).toContain('--pull-secret-file: is not the path of a file');
  expect(refused.all).not.toContain('auths');
  expect(dir.has('install-config.yaml')).toBe(false);

  const command = `create install-config --name no --zone wdc06 --resource-group 2024 --base-domain example.org --ssh-key-file ${files.file('key.pub')} --pull-secret-file ${files.file('secret')}`;
  expect((await dir.ok(command)).all).not.toMatch(/auths|AAAA/);
  const written = dir.read('install-config.yaml');
  expect(statSync(dir.file('install-config.yaml')).mode & 0o777).toBe(0o600);
  expect(parse(written, { version: '1.1' })).toMatchObject({
    metadata: { name: 'no' },
    platform: { powervs: { region: 'wdc', powervsResourceGroup: '2024' } },
    pullSecret,
    sshKey,
  });
  expect((await installer(['status', '--dir', dir.path])).stderr).toContain('Sandbox: ');
  await dir.ok('validate');
  expect((await dir.expect(3, command.replace('--name no', '--name yes'))).stderr).toContain('never overwritten');
  expect(dir.read('install-config.yaml')).toBe(written);
});

test("the API key comes from openshift-install's variables in its order, then from its file, which is only read", () => {
  const HOME = newFolder();
  const [file, other] = [join(HOME, '.powervs/config.json'), join(HOME, 'other.json')];
  expect(() => findApiKey({ HOME })).toThrow(file);
  expect(findApiKey({ HOME, IC_API_KEY: 'from-env' })).toBe('from-env');
  expect(existsSync(join(HOME, '.powervs'))).toBe(false);

  mkdirSync(join(HOME, '.powervs'));
  writeFileSync(file, '{"id":"me","apikey":"from-file"}');
  const variables = ['IC_API_KEY', 'IBMCLOUD_API_KEY', 'BM_API_KEY', 'BLUEMIX_API_KEY'];
  for (const [index, winner] of variables.entries()) {
    const env = Object.fromEntries(variables.map((name, place) => [name, place < index ? '' : name]));
    expect(findApiKey({ HOME, ...env })).toBe(winner);
  }
  expect(findApiKey({ HOME })).toBe('from-file');
  expect(readFileSync(file, 'utf8')).toBe('{"id":"me","apikey":"from-file"}');

  writeFileSync(other, '{"apikey":"from-other"}');
  expect(findApiKey({ HOME, POWERVS_AUTH_FILEPATH: other })).toBe('from-other');
  writeFileSync(other, '{"apikey":hunter2}');
  expect(() => findApiKey({ HOME, POWERVS_AUTH_FILEPATH: other })).toThrow(/^(?!.*hunter2)Cannot read the API key/);
});
