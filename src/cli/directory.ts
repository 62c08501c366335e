import { chmod, mkdir, rename, rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { ExitCode, InstallerError } from '../errors.js';
import { filesBelow, hasCode, ifPresent, readIfPresent } from '../files.js';
import { parseJson } from '../json.js';
import { layOut } from '../openshift/assets.js';
import { loadBundle } from '../openshift/files.js';
import {
  accessFiles,
  assetKeys,
  ignitionFiles,
  manifestFolders,
  metadataFile,
  programState,
} from '../openshift/layout.js';
import type { ClusterState } from '../state/cluster-state.js';
import { rememberStore } from './open-state.js';

export const infraIdInMetadata = (content: Buffer | undefined): string | undefined =>
  parseJson(content ?? '', z.object({ infraID: z.string() }))?.infraID;

/** Gives an empty or copied directory what it lacks: metadata.json, auth/, and modes that keep secrets private. */
export async function restoreDirectory(
  dir: string,
  state: ClusterState,
  { writes }: { writes: boolean },
): Promise<void> {
  const identity = await state.identity();
  if (!identity) return;
  const infraId = infraIdInMetadata(await readIfPresent(join(dir, metadataFile)));
  if (infraId !== undefined && infraId !== identity.infraId) {
    throw new InstallerError(
      ExitCode.config,
      `${join(dir, metadataFile)} is that of ${infraId}, and ${state.store.location} holds ${identity.infraId}.`,
      {
        next: 'Keep each cluster in a directory of its own.',
      },
    );
  }
  if (!writes) return;
  if (state.store.shared) await rememberStore(dir, state.store);
  await mkdir(dir, { recursive: true });
  await layOut(dir, (await loadBundle(state.store, assetKeys.ignition)) ?? new Map(), accessFiles);
  const secret = await Promise.all(['state/', 'auth/', ...manifestFolders].map((folder) => filesBelow(dir, folder)));
  await Promise.all(
    [...secret.flat(), ...ignitionFiles, metadataFile].map((path) => ifPresent(chmod(join(dir, path), 0o600))),
  );
}

/** Removes a destroyed cluster's assets. The manifests may hold the user's own work, so they are moved aside. */
export async function clearDirectory(dir: string, infraId: string): Promise<string | undefined> {
  const aside = join(dir, `manifests-of-${infraId}`);
  let moved = false;
  for (const folder of manifestFolders) {
    if ((await filesBelow(dir, folder)).length === 0) continue;
    await mkdir(aside, { recursive: true });
    await rename(join(dir, folder), join(aside, folder));
    moved = true;
  }
  await Promise.all(
    [...ignitionFiles, ...accessFiles, programState].map((path) => rm(join(dir, path), { force: true })),
  );
  // It stays if the user keeps files of their own in it.
  await ifPresent(rmdir(join(dir, 'auth'))).catch((error) => {
    if (!hasCode(error, 'ENOTEMPTY') && !hasCode(error, 'ENOTDIR')) throw error;
  });
  return moved ? aside : undefined;
}
