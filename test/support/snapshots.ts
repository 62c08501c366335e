import { cpSync, existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { inject } from 'vitest';
import { InstallDir, root } from './install-dir.js';

/** Points along one install of the demo fixture, each reached from the one before. */
const snapshots = {
  foundation: { commands: ['create cluster --stage iam --stage network --stage security'] },
  /** With no load balancer, the machines wait. */
  machines: { from: 'foundation', commands: ['create cluster --stage bootstrap --stage cluster'] },
  bootstrapped: {
    from: 'machines',
    commands: ['create cluster --stage post-bootstrap', 'wait-for bootstrap-complete'],
  },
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
    const { from, commands } = snapshots[name];
    const dir = copyOf(from ? await folderOf(from) : join(root, 'fixtures/demo'));
    for (const command of commands) await dir.ok(command);
    await dir.stop();
    renameSync(dir.path, folder);
    return folder;
  } finally {
    await release();
  }
}
