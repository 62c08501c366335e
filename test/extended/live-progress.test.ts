import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { InstallDir, newFolder, root } from '../support/install-dir.ts';

test('a terminal shows a line for each running stack, and none once the command ends', async () => {
  const [dir, home] = [InstallDir.fromFixture(), newFolder()];
  const tmux = (...args) =>
    execa('tmux', ['-S', join(home, 'tmux'), ...args], {
      env: { HOME: home, PATH: process.env.PATH },
      extendEnv: false,
    });
  const screen = async () => (await tmux('capture-pane', '-p')).stdout;
  const patiently = { timeout: 120_000, interval: 200 };
  mkdirSync(dir.sandboxDir);
  dir.setFaults({ latencies: ['image.import', 'per.active'].map((operation) => ({ operation, seconds: 'never' })) });

  const command = [process.execPath, join(root, 'dist/src/cli/main.cjs'), 'create', 'cluster', '--stage', 'network'];
  const thenStay = ['sh', '-c', '"$@" --sandbox; echo "exit $?"; read line', 'sh'];
  await tmux('new-session', '-d', '-x', '100', '-y', '40', '-c', dir.path, ...thenStay, ...command);
  onTestFinished(() => tmux('kill-session').then(() => undefined));

  await expect.poll(screen, patiently).toMatch(/^> image +\d+s +waiting \d+s for ibm_pi_image\.rhcos$/m);
  await expect.poll(screen, patiently).toMatch(/^> router +\d+s +waiting \d+s for .*Power Edge Router/m);
  dir.setFaults({});
  await expect.poll(screen, patiently).toMatch(/^exit 0$/m);
  expect(await screen()).not.toMatch(/^> /m);
});
