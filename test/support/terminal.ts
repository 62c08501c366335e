import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { newFolder, root } from './install-dir.ts';

/** A shell in a tmux server of its own, in an empty home, with `installer` on PATH. */
export async function openTerminal(shell = 'bash --norc', { columns = 200 } = {}) {
  const [home, bin] = [newFolder(), newFolder()];
  symlinkSync(process.execPath, join(bin, 'node'));
  writeFileSync(join(bin, 'installer'), `#!/bin/sh\nexec node '${join(root, 'dist/src/cli/main.cjs')}' "$@"\n`, {
    mode: 0o755,
  });
  const env = { HOME: home, PATH: `${bin}:${process.env.PATH}`, LANG: 'C.UTF-8', SHELL: '/bin/sh' };
  const tmux = async (...args) =>
    (await execa('tmux', ['-u', '-f', '/dev/null', '-S', join(bin, 'tmux'), ...args], { env, extendEnv: false }))
      .stdout;
  await tmux('new-session', '-d', '-c', home, '-x', String(columns), '-y', '60', shell);
  onTestFinished(() => tmux('kill-server'));

  const screen = (...flags) => tmux('capture-pane', '-p', ...flags);
  return {
    home,
    screen,
    press: (...keys) => tmux('send-keys', ...keys),
    type: (text) => tmux('send-keys', '-l', '--', text),
    shows: (pattern) => expect.poll(() => screen(), { timeout: 120_000, interval: 100 }).toMatch(pattern),
  };
}
