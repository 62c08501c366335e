import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { z } from 'zod';
import { ExitCode, InstallerError } from '../errors.js';
import { hasCode } from '../files.js';
import { parseJson, toJson } from '../json.js';
import { minutes, NotYet, type Pace, waitUntil } from '../wait.js';
import type { Store } from './store.js';

const holderSchema = z.object({
  id: z.string(),
  host: z.string(),
  pid: z.number().int().positive(),
  terraformPid: z.number().int().positive().optional(),
  since: z.string(),
});
export type Holder = z.infer<typeof holderSchema>;

export interface Lock {
  /** Terraform outlives a killed installer, and the lock must last as long as it does. */
  noteTerraform(pid: number): Promise<void>;
}

export interface LockOptions {
  pace: Pace;
  /** Wait for a living holder instead of refusing. */
  wait: boolean;
}

/** Tells our own locks from those of a dead process that had our pid, as is usual in containers. */
const heldHere = new Set<string>();
const keyOf = (name: string): string => `locks/${name}.json`;

export async function withLock<T>(
  store: Store,
  name: string,
  options: LockOptions,
  work: (lock: Lock) => Promise<T>,
): Promise<T> {
  const holder: Holder = { id: randomUUID(), host: hostname(), pid: process.pid, since: new Date().toISOString() };
  const waiting = { everyMs: store.shared ? 2000 : 200, limitMs: minutes(120), exitCode: ExitCode.other };
  heldHere.add(holder.id);
  await waitUntil(options.pace, waiting, () => tryToTake(store, name, holder, options));
  try {
    return await work({
      noteTerraform: (terraformPid) => store.write(keyOf(name), toJson({ ...holder, terraformPid })),
    });
  } finally {
    await store.remove(keyOf(name));
    heldHere.delete(holder.id);
  }
}

export function withLocks<T>(store: Store, names: string[], options: LockOptions, work: () => Promise<T>): Promise<T> {
  return names.reduceRight((inner, name) => () => withLock(store, name, options, inner), work)();
}

async function tryToTake(store: Store, name: string, taker: Holder, options: LockOptions): Promise<true | NotYet> {
  if (await store.create(keyOf(name), toJson(taker))) return true;
  const content = await store.read(keyOf(name));
  if (!content) return new NotYet(`the lock on ${name}`);
  const holder = parseJson(content, holderSchema);
  const life = holder ? lifeOf(holder) : 'dead';

  if (!holder || life === 'dead') {
    // Of several processes that find the same dead holder, one alone may clear its lock.
    await withLock(store, `${name}.clearing`, { ...options, wait: true }, async () => {
      if ((await store.read(keyOf(name)))?.equals(content)) await store.remove(keyOf(name));
    });
    return tryToTake(store, name, taker, options);
  }
  if (options.wait || life === 'orphan') return new NotYet(`the lock on ${name}, held by ${describeHolder(holder)}`);
  throw new InstallerError(ExitCode.other, `${name} is locked by ${describeHolder(holder)}.`, {
    next:
      life === 'elsewhere'
        ? 'Wait for that run to end. If it is dead, run `installer unlock`.'
        : 'Wait for that run to end.',
  });
}

/** An orphan is a Terraform that is finishing the work of a killed installer. */
export function lifeOf(holder: Holder): 'alive' | 'orphan' | 'dead' | 'elsewhere' {
  if (holder.host !== hostname()) return 'elsewhere';
  if (holder.pid === process.pid ? heldHere.has(holder.id) : isRunning(holder.pid)) return 'alive';
  return holder.terraformPid && isRunning(holder.terraformPid) ? 'orphan' : 'dead';
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}

export function describeHolder({ pid, terraformPid, host, since }: Holder): string {
  return `process ${pid}${terraformPid ? ` (Terraform ${terraformPid})` : ''} on ${host} since ${since}`;
}

export async function listLocks(store: Store): Promise<{ name: string; holder: Holder }[]> {
  const locks = await Promise.all(
    (await store.list('locks')).map(async (key) => {
      const name = /^locks\/(.+)\.json$/.exec(key)?.[1];
      const holder = name && parseJson((await store.read(key)) ?? '', holderSchema);
      return name && holder ? [{ name, holder }] : [];
    }),
  );
  return locks.flat();
}

export const breakLock = (store: Store, name: string): Promise<void> => store.remove(keyOf(name));
