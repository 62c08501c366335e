import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { InstallDir, root } from '../support/install-dir.ts';
import { fromSnapshot } from '../support/snapshots.ts';
import { openTerminal } from '../support/terminal.ts';

test("create install-config offers the account's zones, groups and domains, and shows no secret", async () => {
  const { home, type, press, shows, screen } = await openTerminal();
  const dir = new InstallDir(join(home, 'new')).stoppedAfterTest();
  const { pullSecret, sshKey } = parse(readFileSync(join(root, 'fixtures/demo/install-config.yaml'), 'utf8'));
  writeFileSync(join(home, 'secret'), pullSecret);
  writeFileSync(join(home, 'key.pub'), sshKey);
  const start = () => type('clear; installer create install-config --sandbox --dir new; echo "exit $?"\r');

  await start();
  await shows('Cluster name');
  await press('C-c');
  await shows('exit 8');
  expect(existsSync(dir.file('install-config.yaml'))).toBe(false);

  await start();
  await shows(/Cluster name\s*$/);
  await type('mine!\r');
  await shows('is not a DNS name');
  await press('BSpace', 'Enter');
  await shows(/dal10\n +dal12/);
  await press('Down', 'Enter');
  await shows(/Resource group.*\n. Default/);
  await press('Enter');
  await shows(/Base domain.*\n. example\.com/);
  await press('Enter');
  await shows('SSH public key');
  await type('~/key.pub\r');
  await shows('pull secret');
  await type(pullSecret);
  await shows('hidden: give a path');
  expect(await screen()).not.toMatch(/auths|AAAA/);
  await press('C-u');
  await type('secret\r');
  await shows('exit 0');

  expect(parse(dir.read('install-config.yaml'))).toMatchObject({
    metadata: { name: 'mine' },
    baseDomain: 'example.com',
    platform: { powervs: { zone: 'dal12', powervsResourceGroup: 'Default' } },
    pullSecret,
    sshKey,
  });
  await dir.ok('validate');
});

test.each([
  ['bash', 'bash --norc', ''],
  ['zsh', 'zsh -f', 'autoload compinit; compinit -u -D; '],
])('%s completes commands, flags, stages, choices and paths', async (name, shell, setUp) => {
  const { home, type, press, shows } = await openTerminal(shell);
  writeFileSync(join(home, 'pull-secret.json'), '');
  await type(`${setUp}source <(installer completion ${name}); echo "ready $?"\r`);
  await shows('ready 0');
  const completions = {
    'cr\tcl\t--keep\t': 'create cluster --keep-bootstrap',
    '--dir create des\tb\t': '--dir create destroy bootstrap',
    'plan --stage po\t--log-level w\t': 'plan --stage post-bootstrap --log-level warn',
    'plan --stage=se\t': 'plan --stage=security',
    'create cluster --lifecycle network=v\t': 'create cluster --lifecycle network=validate',
    'create ins\t--zone os\t--pull\tpu\t': 'create install-config --zone osa21 --pull-secret-file pull-secret.json',
    'completion z\t': 'completion zsh',
  };
  for (const [typed, completed] of Object.entries(completions)) {
    await type(`installer ${typed}`);
    await shows(`installer ${completed}`);
    await press('C-u');
  }
});

test('at 40 columns help and the live view fit, in colour unless NO_COLOR is set', async () => {
  const dir = await fromSnapshot('applied');
  const { type, press, shows, screen } = await openTerminal(undefined, { columns: 40 });
  await type('clear; installer wait-for -h\r');
  await shows(/ {2}--dir <path>\n {4}the install directory/);

  for (const [setting, isColoured] of [
    ['', true],
    ['NO_COLOR=1', false],
  ]) {
    await type(`clear; ${setting} installer wait-for bootstrap-complete --dir ${dir.path}; echo "exit $?"\r`);
    await shows(/> bootstrap-complete +\d+s\n {4}waiting \d+s for the Kubernetes.*…\s*$/);
    await press('C-c');
    await shows('Error: Interrupted');
    expect(await screen()).not.toMatch(/> bootstrap-complete|Bundle:/);
    expect((await screen('-e')).includes('\u001b[')).toBe(isColoured);
  }
});
