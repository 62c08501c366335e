import { createHash } from 'node:crypto';
import { mkdtemp, readdir, readlink, rm, writeFile } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { birthOf, isRunning } from './processes.js';

// Scratch folders hold secrets, and a killed run cannot remove its own. So each names the processes that use it.

const usedBy = (pid: number): string => `used-by-${pid}-${birthOf(pid)}`;

function isInUse(name: string): boolean {
  const [, pid, birth] = /used-by-(\d+)-(\w+)/.exec(name) ?? [];
  return pid !== undefined && isRunning(Number(pid), birth);
}

/** Containers can share a temporary directory without seeing each other's processes. */
async function prefix(): Promise<string> {
  const namespace = await readlink('/proc/self/ns/pid').catch(() => '');
  return `installer-${createHash('sha256').update(`${hostname()} ${namespace}`).digest('hex').slice(0, 8)}-`;
}

/** A private, empty folder, which the caller must remove. */
export const newScratchFolder = async (): Promise<string> =>
  mkdtemp(join(tmpdir(), `${await prefix()}${usedBy(process.pid)}-`));

/** Lends a private, empty folder and removes it afterwards. */
export async function inScratchFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await newScratchFolder();
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Keeps a scratch folder for as long as a child that may outlive us is running. */
export const shareScratchFolder = (folder: string, pid: number): Promise<void> =>
  writeFile(join(folder, `.${usedBy(pid)}`), '');

/** Removes the scratch folders of killed runs. Those of other users cannot be read, and stay. */
export async function removeAbandonedScratch(): Promise<void> {
  const ours = await prefix();
  const names = await readdir(tmpdir()).catch(() => []);
  await Promise.allSettled(
    names
      .filter((name) => name.startsWith(ours) && !isInUse(name))
      .map((name) => join(tmpdir(), name))
      .map(async (folder) => (await readdir(folder)).some(isInUse) || rm(folder, { recursive: true, force: true })),
  );
}
