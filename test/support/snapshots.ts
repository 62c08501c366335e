import { cpSync, existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { inject } from 'vitest';
import { InstallDir, root } from './install-dir.ts';

const stages = (...names) => names.map((name) => `create cluster --stage ${name}`);
// The first request is the installer's check of its signing key.
const holdBootstrap = { requests: [{ method: 'GET', path: '/bootstrap\\.ign$', status: 503, skip: 1 }] };

/** Points along an install of the demo fixture, a stage a process. `faults` last until a test sets others. */
const snapshots = {
  foundation: { commands: stages('iam', 'network', 'security') },
  booting: { from: 'foundation', faults: holdBootstrap, commands: stages('bootstrap') },
  /** A branch off the listed order. With no load balancer, the machines wait. */
  machines: { from: 'booting', commands: stages('cluster') },
  /** All is built, but nothing has started: the bootstrap machine cannot fetch its config yet. */
  applied: { from: 'booting', faults: holdBootstrap, commands: stages('post-bootstrap', 'cluster') },
  bootstrapped: { from: 'applied', commands: ['wait-for bootstrap-complete'] },
  installed: { from: 'bootstrapped', commands: ['destroy bootstrap', 'wait-for install-complete'] },
};

/** A private copy of a directory and its account. Each snapshot is made once per run, by the first test to ask. */
export async function fromSnapshot(name: keyof typeof snapshots) {
  return copyOf(await folderOf(name)).stoppedAfterTest();
}

function copyOf(folder) {
  const dir = new InstallDir();
  cpSync(folder, dir.path, { recursive: true });
  return dir;
}

async function folderOf(name) {
  const folder = join(inject('runFolder'), `snapshot-${name}`);
  const release = await lock(folder, {
    realpath: false,
    stale: 120_000,
    retries: { retries: 3000, maxTimeout: 100, minTimeout: 100 },
  });
  try {
    if (existsSync(folder)) return folder;
    const { from, faults = {}, commands } = snapshots[name];
    const dir = copyOf(from ? await folderOf(from) : join(root, 'fixtures/demo'));
    if (from) dir.setFaults(faults);
    for (const command of commands) await dir.ok(command);
    await dir.stop();
    renameSync(dir.path, folder);
    return folder;
  } finally {
    await release();
  }
}
