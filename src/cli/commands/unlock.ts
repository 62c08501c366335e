import { ExitCode, InstallerError, listed } from '../../errors.js';
import { breakLock, describeHolder, lifeOf, listLocks } from '../../state/locks.js';
import type { Invocation } from '../invocation.js';
import { openState } from '../open-state.js';

/** We cannot see the processes of another host, so the user vouches that they are dead. */
export async function unlock(invocation: Invocation): Promise<void> {
  const { store } = await openState(invocation, { writes: false });
  const locks = await listLocks(store);
  const describe = ({ name, holder }: (typeof locks)[number]): string => `${name}, held by ${describeHolder(holder)}`;
  const living = locks.filter(({ holder }) => ['alive', 'orphan'].includes(lifeOf(holder)));
  if (living.length) {
    throw new InstallerError(
      ExitCode.other,
      listed('These locks are held by processes that still run on this host:', living.map(describe)),
      {
        next: 'Wait for them, or stop them.',
      },
    );
  }
  await Promise.all(locks.map(({ name }) => breakLock(store, name)));
  invocation.reporter.result(
    { cleared: locks },
    locks.length ? locks.map((lock) => `Cleared ${describe(lock)}`) : ['Nothing is locked.'],
  );
}
