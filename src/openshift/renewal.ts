import { X509Certificate } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ExitCode, InstallerError } from '../errors.js';
import { oncePer } from '../once.js';
import type { ClusterState } from '../state/cluster-state.js';
import { minutes } from '../wait.js';
import { type Assets, layOut } from './assets.js';
import { type Files, readFiles, saveBundle, selectFiles } from './files.js';
import { embeddedFiles, ignitionHash } from './ignition.js';
import { accessFiles, assetKeys, fileIn, ignitionFiles, originalHashOf } from './layout.js';

interface Place {
  dir: string;
  state: ClusterState;
  assets: Assets;
}

/** For the image import, the machines and the waits for bootstrap, at the slow end of each. */
const neededMs = minutes(4 * 60);

const firstExpiry = oncePer(async (bootstrap: Buffer) => {
  const files = await embeddedFiles(bootstrap, ['tls/']);
  // A bundle can hold the user's own authorities, which bootstrap does not depend on.
  const ends = [...files]
    .filter(([path, content]) => /(?<!bundle)\.crt$/.test(path) && content.includes('BEGIN CERTIFICATE'))
    .map(([, content]) => Date.parse(new X509Certificate(content).validTo));
  return Math.min(...ends);
});

/** When the first of the cluster's own certificates in bootstrap.ign expires, if that is too soon for a bootstrap. */
export async function earlyExpiry(ignition: Files): Promise<Date | undefined> {
  const first = await firstExpiry(fileIn(ignition, 'bootstrap.ign'));
  return first < Date.now() + neededMs ? new Date(first) : undefined;
}

export const describeExpiry = (expiry: Date): string =>
  `The certificates in bootstrap.ign last until ${expiry.toISOString()}, which is not enough for a bootstrap`;

const isOriginal = (ignition: Files, name: string): boolean =>
  ignition.get(originalHashOf(name))?.toString() === ignitionHash(fileIn(ignition, name));

/** We can make bootstrap.ign again if we made it, and nobody has edited it. */
export const isRenewable = (ignition: Files): boolean => isOriginal(ignition, 'bootstrap.ign');

/** Edits are given up only when `asked` for new Ignition, and the user has taken the edited file away. */
export async function refuseUnlessRenewable(
  { dir }: Pick<Place, 'dir'>,
  ignition: Files,
  expiry: Date,
  { asked }: { asked: boolean },
): Promise<void> {
  if (isRenewable(ignition)) return;
  if (!ignition.has(originalHashOf('bootstrap.ign'))) {
    throw new InstallerError(ExitCode.config, `${describeExpiry(expiry)}, and you made that file.`, {
      next: 'Make new assets with openshift-install in a new directory. If anything was built, first run `installer destroy cluster`.',
    });
  }
  if (asked && (await readFiles(dir, ['bootstrap.ign'])).size === 0) return;
  throw new InstallerError(ExitCode.config, `${describeExpiry(expiry)}, and a new one would lack your edits.`, {
    next: 'Move bootstrap.ign out of the directory, run `installer create ignition-configs`, and edit the new one. If there are machines, run `installer create cluster --restart-bootstrap` instead, which goes on without the edits.',
  });
}

/** Edits to master.ign and worker.ign carry over: those files trust only the root CA, which the manifests fix. */
export async function renewed({ assets }: Pick<Place, 'assets'>, old: Files): Promise<Files> {
  const edited = ['master.ign', 'worker.ign'].filter((name) => !isOriginal(old, name));
  return new Map([...(await assets.makeIgnition()), ...selectFiles(old, edited)]);
}

/** The directory's copies go first. Beside a new bundle they would count as edits, or give a dead kubeconfig. */
export async function replaceIgnition({ dir, state }: Place, old: Files, fresh: Files): Promise<void> {
  const shown = [...(await readFiles(dir, ignitionFiles)).keys(), ...accessFiles];
  await saveBundle(state.store, assetKeys.ignition, old);
  await Promise.all(shown.map((name) => rm(join(dir, name), { force: true })));
  await saveBundle(state.store, assetKeys.ignition, fresh);
  await layOut(dir, fresh, shown);
}
