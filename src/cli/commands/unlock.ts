import { ExitCode, InstallerError, listed } from '../../errors.js';
import { describeHolder, lifeOf } from '../../state/holder.js';
import { breakLock, listLocks } from '../../state/locks.js';
import type { Invocation } from '../invocation.js';
import { storesWithLocks } from '../open-state.js';

/** We cannot see the processes of another host, so the user vouches that they are dead. */
export async function unlock(invocation: Invocation): Promise<void> {
  const stores = await storesWithLocks(invocation);
  const found = await Promise.all(
    stores.map(async (store) => (await listLocks(store)).map((lock) => ({ ...lock, store }))),
  );
  const locks = found.flat();
  const describe = ({ name, holder }: (typeof locks)[number]): string => `${name}, held by ${describeHolder(holder)}`;
  const living = locks.filter(({ holder }) => ['alive', 'orphan'].includes(lifeOf(holder)));
  if (living.length) {
    throw new InstallerError(
      ExitCode.other,
      listed('These locks are held by processes that still run on this host:', living.map(describe)),
      { next: 'Wait for them, or stop them.' },
    );
  }
  await Promise.all(locks.map(({ store, name, holder }) => breakLock(store, name, holder)));
  invocation.reporter.result(
    { cleared: locks.map(({ name, holder }) => ({ name, holder })) },
    locks.length ? locks.map((lock) => `Cleared ${describe(lock)}`) : ['Nothing is locked.'],
  );
}
