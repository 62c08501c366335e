import { AsyncLocalStorage } from 'node:async_hooks';
import { ExitCode, InstallerError } from '../errors.js';
import { parseJson, toJson } from '../json.js';
import { birthOf } from '../processes.js';
import { minutes, NotYet, type Pace, waitUntil } from '../wait.js';
import { describeHolder, type Holder, heldHere, holderSchema, lifeOf, newHolder } from './holder.js';
import type { Store } from './store.js';

export interface Lock {
  /** Terraform outlives a killed installer, and the lock must last as long as it does. */
  noteTerraform(pid: number): Promise<void>;
}

export interface LockOptions {
  pace: Pace;
  /** Wait for a living holder instead of refusing. */
  wait: boolean;
}

/** The locks that `withLocks` holds for the work under way, by their place. */
const heldAround = new AsyncLocalStorage<Map<string, Lock>>();
const placeOf = (store: Store, name: string): string => `${store.location}/${name}`;
const keyOf = (name: string): string => `locks/${name}.json`;

export async function withLock<T>(
  store: Store,
  name: string,
  options: LockOptions,
  work: (lock: Lock) => Promise<T>,
): Promise<T> {
  const held = heldAround.getStore()?.get(placeOf(store, name));
  if (held) return work(held);
  const holder = newHolder(store);
  const waiting = { everyMs: store.shared ? 2000 : 200, limitMs: minutes(120), exitCode: ExitCode.other };
  heldHere.add(holder.id);
  await waitUntil(options.pace, waiting, () => tryToTake(store, name, holder, options));
  try {
    return await work({
      async noteTerraform(terraformPid) {
        const noted: Holder = { ...holder, terraformPid, terraformBirth: birthOf(terraformPid) };
        if (await isHeldBy(store, name, holder)) await store.write(keyOf(name), toJson(noted));
      },
    });
  } finally {
    await breakLock(store, name, holder);
    heldHere.delete(holder.id);
  }
}

/** Work that asks for one of these locks again is given it. */
export function withLocks<T>(store: Store, names: string[], options: LockOptions, work: () => Promise<T>): Promise<T> {
  const [name, ...rest] = names;
  if (name === undefined) return work();
  return withLock(store, name, options, (lock) =>
    heldAround.run(new Map(heldAround.getStore()).set(placeOf(store, name), lock), () =>
      withLocks(store, rest, options, work),
    ),
  );
}

async function tryToTake(store: Store, name: string, taker: Holder, options: LockOptions): Promise<true | NotYet> {
  if (await store.create(keyOf(name), toJson(taker))) return true;
  const content = await store.read(keyOf(name));
  if (!content) return new NotYet(`the lock on ${name}`);
  const holder = parseJson(content, holderSchema);
  const life = holder ? lifeOf(holder) : 'dead';

  if (!holder || life === 'dead') {
    await clear(store, name, content, options.pace);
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

/** Of several processes that find the same dead holder, one alone may clear its lock. */
function clear(store: Store, name: string, content: Buffer, pace: Pace): Promise<void> {
  return withLock(store, `${name}.clearing`, { pace, wait: true }, async () => {
    if ((await store.read(keyOf(name)))?.equals(content)) await store.remove(keyOf(name));
  });
}

/** A killed run may have held the lock of a step that never runs again. */
export async function clearDeadLocks(store: Store, pace: Pace): Promise<void> {
  for (const { name } of await listLocks(store)) {
    const content = await store.read(keyOf(name));
    const holder = content && parseJson(content, holderSchema);
    if (content && holder && lifeOf(holder) === 'dead') await clear(store, name, content, pace);
  }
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

const isHeldBy = async (store: Store, name: string, { id }: Holder): Promise<boolean> =>
  parseJson((await store.read(keyOf(name))) ?? '', holderSchema)?.id === id;

/** After an `unlock`, the lock may have passed to someone else, and then it stays. */
export async function breakLock(store: Store, name: string, holder: Holder): Promise<void> {
  if (await isHeldBy(store, name, holder)) await store.remove(keyOf(name));
}
