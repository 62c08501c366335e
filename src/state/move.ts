import * as z from 'zod';
import { ExitCode, InstallerError } from '../errors.js';
import { toJson } from '../json.js';
import { ClusterState, identityKey } from './cluster-state.js';
import { LocalStore } from './local-store.js';
import { readJson } from './read-json.js';
import type { Store } from './store.js';

/** In a directory: the store that has its state. */
const linkKey = 'store.json';
/** In a store: a move into it has begun, and its content is not to be trusted yet. */
const incomingKey = 'incoming.json';

export const linkedUrl = async (local: Store): Promise<string | undefined> =>
  (await readJson(local, linkKey, z.object({ url: z.string() })))?.url;

export async function link(local: Store, remote: Store): Promise<void> {
  if ((await linkedUrl(local)) !== remote.location) await local.write(linkKey, toJson({ url: remote.location }));
}

const incomingCluster = async (remote: Store): Promise<string | undefined> =>
  (await readJson(remote, incomingKey, z.object({ infraId: z.string() })))?.infraId;

const clusterIn = async (store: Store): Promise<string | undefined> =>
  (await new ClusterState(store).identity())?.infraId;

export const isTaken = async (remote: Store): Promise<boolean> =>
  Boolean((await incomingCluster(remote)) ?? (await clusterIn(remote)));

/** A directory's state, which stops a run that is under way once another has moved it. */
export class MovableStore extends LocalStore {
  override async create(key: string, content: Buffer | string): Promise<boolean> {
    const created = await super.create(key, content);
    const url = await linkedUrl(this);
    if (!url) return created;
    if (created) await this.remove(key);
    throw new InstallerError(ExitCode.other, `Another run has moved the state to ${url}.`, {
      next: 'Run the same command again.',
    });
  }
}

/** What is left of moving the directory's cluster to the store. Refuses a move that would overwrite or lose anything. */
export async function moveLeft(local: Store, remote: Store): Promise<'copy' | 'clean-up' | undefined> {
  const here = await clusterIn(local);
  const incoming = await incomingCluster(remote);
  if (incoming && incoming === here) return 'copy';
  if (incoming) {
    throw new InstallerError(ExitCode.other, `The move of ${incoming} to ${remote.location} has not finished.`, {
      next: 'Wait for it. If it was cut short, run that command again in its directory.',
    });
  }
  if (!here) return undefined;
  const there = await clusterIn(remote);
  const isLinked = (await linkedUrl(local)) === remote.location;
  if (!there && !isLinked) return 'copy';
  if (there === here && isLinked) return 'clean-up';
  if (there === here) {
    const message = `${remote.location} already holds ${here}, so ${local.location} is an old copy.`;
    throw new InstallerError(ExitCode.config, message, { next: 'Use an empty directory, or remove that folder.' });
  }
  const message = `${local.location} holds ${here}, and ${remote.location} holds ${there ?? 'no cluster'}.`;
  throw new InstallerError(ExitCode.config, message, {
    next: there ? 'Give each cluster a prefix of its own.' : `To use that folder again, remove its ${linkKey}.`,
  });
}

/** The caller holds every lock of both. Until `incoming.json` goes the directory is the truth, and then the store. */
export async function move(local: Store, remote: Store): Promise<void> {
  const left = await moveLeft(local, remote);
  if (!left) return;
  const keys = (await local.list('')).filter((key) => key !== linkKey && !key.startsWith('locks/'));
  if (left === 'copy') {
    await remote.write(incomingKey, toJson({ infraId: await clusterIn(local) }));
    await link(local, remote);
    await new ClusterState(remote).clear();
    for (const key of keys) await copy(local, remote, key);
    await remote.remove(incomingKey);
  }
  await Promise.all(keys.filter((key) => key !== identityKey).map((key) => local.remove(key)));
  await local.remove(identityKey);
}

async function copy(local: Store, remote: Store, key: string): Promise<void> {
  const content = await local.read(key);
  if (!content) return;
  await remote.write(key, content);
  if ((await remote.read(key))?.equals(content)) return;
  throw new InstallerError(ExitCode.other, `${remote.location}/${key} does not read back as it was written.`, {
    next: `Run the same command again. ${local.location} still has everything.`,
  });
}
