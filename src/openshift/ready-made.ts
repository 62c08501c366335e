import { ExitCode, InstallerError, listed } from '../errors.js';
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
import { missingOperatorSecrets } from './operator-secrets.js';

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

export function refuseIfUnusable(dir: string, { manifests, ignition }: ReadyMade): void {
  const lacking = ignition
    ? ['master.ign', metadataFile, kubeconfigFile].filter((path) => !ignition.has(path))
    : [programState].filter((path) => !manifests.has(path));
  if (lacking.length) {
    throw new InstallerError(ExitCode.config, `${dir} has openshift-install's assets, but not ${lacking.join(', ')}.`, {
      next: 'Copy the whole directory, dotfiles included, or start from install-config.yaml alone.',
    });
  }
  const secrets = ignition ? missingOperatorSecrets(manifests) : [];
  if (secrets.length) {
    throw new InstallerError(
      ExitCode.config,
      listed("bootstrap.ign lacks the operators' secrets, without which no node starts:", secrets),
      {
        next: 'Run ccoctl before `openshift-install create ignition-configs`, or start from install-config.yaml alone.',
      },
    );
  }
}
