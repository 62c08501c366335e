import { execa } from 'execa';
import { loadBundle, writeFiles } from '../../dist/src/openshift/files.js';
import { assetKeys } from '../../dist/src/openshift/layout.js';
import { LocalStore } from '../../dist/src/state/local-store.js';
import { InstallDir, newFolder } from './install-dir.ts';
import { fromSnapshot } from './snapshots.ts';

/** Runs `openshift-install create <target>` in the directory, as its user would. */
export async function openshiftInstall(dir, target, env = {}) {
  await dir.withSandbox(async ({ binDir, endpoints, apiKey }) => {
    await execa(`${binDir}/openshift-install`, ['create', target, '--dir', dir.path], {
      env: { ...endpoints, IC_API_KEY: apiKey, HOME: newFolder(), ...env },
      extendEnv: false,
    });
  });
}

/**
 * A directory in which the user has made the manifests. `ccoctl` adds the secrets of five service IDs that the account
 * has already.
 */
export async function withUsersManifests(env = {}) {
  const other = await fromSnapshot('foundation');
  const dir = InstallDir.fromFixture('demo', { 'metadata.name': 'own' }, other.sandboxDir);
  await openshiftInstall(dir, 'manifests', env);
  const secrets = await loadBundle(new LocalStore(other.file('state')), assetKeys.operatorSecrets);
  return { dir, ccoctl: () => writeFiles(dir.path, secrets) };
}
