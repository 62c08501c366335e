import { cpSync, existsSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { enginePath } from '../support/engine.ts';
import { InstallDir, newFolder, root } from '../support/install-dir.ts';

const limit = { timeout: 600_000 };
const npm = (cwd, ...args) => execa('npm', [...args, '--no-audit', '--no-fund', '--prefer-offline'], { cwd });

/** What a clone would have. Packing builds, which must not happen under the other tests. */
async function freshCheckout() {
  const folder = newFolder();
  const { stdout } = await execa('git', ['ls-files', '--cached', '--others', '--exclude-standard'], {
    cwd: root,
    lines: true,
  });
  for (const path of stdout) if (existsSync(join(root, path))) cpSync(join(root, path), join(folder, path));
  return folder;
}

async function expectToInstallCluster(command) {
  const dir = InstallDir.fromFixture();
  const env = { HOME: newFolder(), PATH: `${process.env.PATH}${delimiter}${dirname(enginePath())}` };
  const { stdout } = await execa(command, ['create', 'cluster', '--sandbox'], { cwd: dir.path, env, extendEnv: false });
  expect(stdout).toContain(`Cluster ${dir.infraId()} is installed.`);
}

test("the command works when installed from npm pack's tarball", limit, async () => {
  const [checkout, prefix] = [await freshCheckout(), newFolder()];
  symlinkSync(join(root, 'node_modules'), join(checkout, 'node_modules'));
  const tarball = (await npm(checkout, 'pack', '--pack-destination', prefix)).stdout.split('\n').at(-1);
  rmSync(checkout, { recursive: true });
  await npm(prefix, 'install', '--global', '--prefix', prefix, `./${tarball}`);
  await expectToInstallCluster(join(prefix, 'bin/installer'));
});

test('the command works when installed from a git URL', limit, async () => {
  const [checkout, project] = [await freshCheckout(), newFolder()];
  const git = (...args) =>
    execa('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: checkout });
  await git('init');
  await git('add', '.');
  await git('commit', '--message', 'All');
  writeFileSync(join(project, 'package.json'), '{}');
  await npm(project, 'install', `git+file://${checkout}`);
  await expectToInstallCluster(join(project, 'node_modules/.bin/installer'));
});
