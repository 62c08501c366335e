import { join } from 'node:path';
import { readOutline } from '../engine/outline.js';
import { ExitCode, InstallerError } from '../errors.js';
import { ClusterState } from '../state/cluster-state.js';
import { LocalStore } from '../state/local-store.js';
import { withLocks } from '../state/locks.js';
import { isTaken, link, linkedUrl, MovableStore, move, moveLeft } from '../state/move.js';
import { parseStateUrl, s3Access } from '../state/s3-access.js';
import type { S3Store } from '../state/s3-store.js';
import type { Store } from '../state/store.js';
import type { Invocation } from './invocation.js';
import { sandboxMarkerKey } from './sandbox-link.js';

export const localStore = (dir: string): LocalStore => new LocalStore(join(dir, 'state'));

/** The state of the install directory, or the one that `--state` names. Only a command that `writes` may move it. */
export async function openState(invocation: Invocation, { writes }: { writes: boolean }): Promise<ClusterState> {
  const { options, reporter } = invocation;
  const local = localStore(options.dir);
  const url = await storeUrl(invocation);
  if (!url) return new ClusterState(new MovableStore(local.location));

  const remote = await openShared(invocation, url, { writes });
  const left = await moveLeft(local, remote);
  if (!writes) {
    if (left === 'copy') reporter.say('info', `The state is still in ${local.location}, and has not moved to ${url}.`);
    return new ClusterState(left === 'copy' ? local : remote);
  }
  await keepSandboxApart(local, remote, { moving: left === 'copy' });
  if (left) await moveUnderLocks(invocation, local, remote);
  await link(local, remote);
  return new ClusterState(remote);
}

/** Both places where locks may be, whatever has become of a move and with no need of the passphrase. */
export async function storesWithLocks(invocation: Invocation): Promise<Store[]> {
  const url = await storeUrl(invocation);
  return [localStore(invocation.options.dir), ...(url ? [await openS3(invocation, url)] : [])];
}

/** Makes later commands in this directory use the store without being told. */
export const rememberStore = (dir: string, store: Store): Promise<void> => link(localStore(dir), store);

async function storeUrl(invocation: Invocation): Promise<string | undefined> {
  const { dir, state } = invocation.options;
  const remembered = await linkedUrl(localStore(dir));
  if (state === undefined) return remembered;
  const { url } = parseStateUrl(state);
  if (!remembered || remembered === url || !(await isTaken(await openS3(invocation, remembered)))) return url;
  throw new InstallerError(ExitCode.config, `${dir} belongs to the cluster at ${remembered}, not to ${url}.`, {
    next: 'Leave --state out, or use another directory.',
  });
}

async function openS3({ reporter }: Invocation, url: string): Promise<S3Store> {
  const access = s3Access(url, process.env);
  reporter.conceal(access.credentials.secretAccessKey, access.credentials.sessionToken ?? '');
  const { S3Store } = await import('../state/s3-store.js');
  return new S3Store(access);
}

async function openShared(invocation: Invocation, url: string, { writes }: { writes: boolean }): Promise<Store> {
  const { passphraseVariable, withEncryption } = await import('../state/encrypted-store.js');
  const store = await openS3(invocation, url);
  const passphrase = process.env[passphraseVariable];
  if (!passphrase) {
    throw new InstallerError(ExitCode.config, `${url} needs ${passphraseVariable}, which encrypts the secrets there.`, {
      next: 'Set it. For a new store, choose a long random one and keep it: nothing can be read without it.',
    });
  }
  if (writes) await store.requireConditionalWrites();
  return withEncryption(store, passphrase, { writes });
}

/** What has been a sandbox stays one, whichever of the two remembers it. */
async function keepSandboxApart(local: Store, remote: Store, { moving }: { moving: boolean }): Promise<void> {
  const [here, there] = await Promise.all([local.read(sandboxMarkerKey), remote.read(sandboxMarkerKey)]);
  if (here && !there && !moving && !(await isTaken(remote))) await remote.write(sandboxMarkerKey, here);
  if (!moving || here || !there) return;
  throw new InstallerError(ExitCode.config, `${remote.location} is a sandbox's, and cannot take a real cluster.`, {
    next: 'Use another prefix.',
  });
}

async function moveUnderLocks({ options, reporter, signal }: Invocation, local: Store, remote: Store): Promise<void> {
  const { driverOf } = await import('./platform.js');
  // The settings can give a cluster steps that the usual one lacks.
  const steps = [...(await driverOf(options, local)).steps, ...(await readOutline(new ClusterState(local)))];
  const names = [...new Set(steps.map(({ name }) => name))];
  const waitingFor = (what: string): void => reporter.say('debug', `Waiting for ${what}`);
  const locking = { pace: { signal, interval: (milliseconds: number) => milliseconds, waitingFor }, wait: false };
  await withLocks(local, names, locking, () => withLocks(remote, names, locking, () => move(local, remote)));
  reporter.say('info', `Moved the state to ${remote.location}. This directory uses it from now on.`);
}
