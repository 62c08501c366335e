import { ExitCode, InstallerError } from '../errors.js';
import { type Files, readFiles } from './files.js';
import { embeddedFiles } from './ignition.js';
import {
  accessFiles,
  fileIn,
  ignitionFiles,
  kubeconfigFile,
  manifestFolders,
  metadataFile,
  programState,
} from './layout.js';
import { infrastructurePath } from './manifests.js';
import type { AssetRules } from './rules.js';

export interface ReadyMade {
  manifests: Files;
  ignition?: Files;
}

/** The assets in a directory where the user has run openshift-install, if they have. */
export async function findReadyMade(dir: string): Promise<ReadyMade | undefined> {
  const ignition = await readFiles(dir, [...ignitionFiles, ...accessFiles]);
  if (ignition.has('bootstrap.ign')) {
    return { ignition, manifests: await embeddedFiles(fileIn(ignition, 'bootstrap.ign'), manifestFolders) };
  }
  const manifests = await readFiles(dir, [...manifestFolders, programState]);
  return manifests.has(infrastructurePath) ? { manifests } : undefined;
}

export function refuseIfUnusable(dir: string, { manifests, ignition }: ReadyMade, rules: AssetRules<unknown>): void {
  const lacking = ignition
    ? ['master.ign', metadataFile, kubeconfigFile].filter((path) => !ignition.has(path))
    : [programState].filter((path) => !manifests.has(path));
  if (lacking.length) {
    throw new InstallerError(ExitCode.config, `${dir} has openshift-install's assets, but not ${lacking.join(', ')}.`, {
      next: 'Copy the whole directory, dotfiles included, or start from install-config.yaml alone.',
    });
  }
  if (ignition) rules.checkUsersIgnition?.(manifests);
}
