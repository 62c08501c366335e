import { asActivity } from '../engine/activity.js';
import { messageOf } from '../errors.js';
import { openPortWarning, sshAccessKey } from '../gather/open-port.js';
import { lifeOf } from '../state/holder.js';
import { listLocks, withLock } from '../state/locks.js';
import { type Pace, silently } from '../wait.js';
import type { Site } from './site.js';

const lockName = 'ssh-access';

const underLock = <T>({ state, pacing }: Site, work: () => Promise<T>): Promise<T> =>
  withLock(state.store, lockName, { pace: silently(pacing), wait: false }, work);

const warnOfOpenPort = ({ emit }: Site, detail?: string): void =>
  emit({ type: 'message', level: 'warn', message: openPortWarning(detail) });

/** A failure is only a warning: the record stays, and the next command tries again. */
async function close(site: Site): Promise<void> {
  if (!(await site.state.store.read(sshAccessKey))) return;
  await asActivity(site, { name: 'close-ssh' }, async (pace) => {
    // With another account's key, what is open would seem to be gone.
    await site.platform.checkAccess();
    await site.binding.closeSsh?.(pace);
    return 'done';
  }).catch((error) => warnOfOpenPort(site, `The next command tries again to close it. ${messageOf(error)}`));
}

/** Opening ends early on `signal`. Closing goes by the site's own. */
export function withSshAccess(
  site: Site,
  open: (pace: Pace) => Promise<void>,
  signal: AbortSignal,
  use: () => Promise<void>,
): Promise<void> {
  return underLock(site, async () => {
    try {
      await asActivity(site, { name: 'open-ssh' }, async (pace) => {
        await open({ ...pace, signal });
        return 'done';
      });
      await use();
    } finally {
      await close(site);
    }
  });
}

/** Closes what a gather that was killed left open. One that still runs here keeps its port. */
export async function closeLeftoverSshAccess(site: Site, { online }: { online: boolean }): Promise<void> {
  const { store } = site.state;
  if (!(await store.read(sshAccessKey))) return;
  const lock = (await listLocks(store)).find(({ name }) => name === lockName);
  if (lock && lifeOf(lock.holder) === 'alive') return;
  if (!online) return warnOfOpenPort(site);
  // A job on another host cannot be seen to be dead, and an open port is worse than a gather cut short.
  await (lock && lifeOf(lock.holder) === 'elsewhere' ? close(site) : underLock(site, () => close(site)));
}
