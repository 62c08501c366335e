import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { inScratchFolder } from '../../src/scratch.js';
import { Root } from '../../src/terraform/root.js';
import { newFolder } from '../support/install-dir.ts';

const say = (type, addr) =>
  `echo '${JSON.stringify({ type, '@message': addr, '@timestamp': '', hook: { resource: { addr }, action: 'delete' } })}'`;

test('--timeout interrupts a destroy, and names what has not gone', async () => {
  const path = join(newFolder(), 'terraform');
  const lines = [say('apply_start', 'a.quick'), say('apply_complete', 'a.quick'), say('apply_start', 'a.stuck')];
  const script = ['#!/bin/sh', "trap 'exit 1' INT", ...lines, 'while :; do sleep 0.1; done'];
  writeFileSync(path, script.join('\n'), { mode: 0o755 });
  const limit = new AbortController();
  const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValue(limit.signal);
  onTestFinished(() => timeout.mockRestore());

  const destroying = inScratchFolder((folder) =>
    new Root({
      terraform: { path, env: { PATH: process.env.PATH }, cacheDir: folder },
      folder,
      pace: { signal: new AbortController().signal, timeoutMs: 90_000 },
      onMessage: ({ hook }) => hook.resource.addr === 'a.stuck' && limit.abort(),
    }).destroy(),
  );
  await expect(destroying).rejects.toMatchObject({
    exitCode: 4,
    message: 'Timed out after 1m 30s waiting for a.stuck to go',
  });
  expect(timeout).toHaveBeenCalledWith(90_000);
});
