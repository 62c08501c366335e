import type { Files } from './files.js';

/** What openshift-install leaves in a directory, by the names that `readFiles` takes. */
export const manifestFolders = ['manifests/', 'openshift/'];
/** Its memory between `create manifests` and `create ignition-configs`. It holds every private key. */
export const programState = '.openshift_install_state.json';
export const ignitionFiles = ['bootstrap.ign', 'master.ign', 'worker.ign'];
export const kubeconfigFile = 'auth/kubeconfig';
export const passwordFile = 'auth/kubeadmin-password';
export const metadataFile = 'metadata.json';
export const accessFiles = [metadataFile, kubeconfigFile, passwordFile];

/** The entry of a stored Ignition bundle that tells whether we made a file, and whether it was edited since. */
export const originalHashOf = (name: string): string => `${name}.original-hash`;

/** Where our store keeps them. */
export const assetKeys = {
  config: 'assets/install-config.yaml',
  settings: 'assets/installer.yaml',
  stream: 'assets/boot-images.json',
  manifests: 'assets/manifests.json',
  operatorSecrets: 'assets/operator-secrets.json',
  ignition: 'assets/ignition.json',
};

export function fileIn(files: Files, path: string): Buffer {
  const content = files.get(path);
  if (!content) throw new Error(`The assets lack ${path}`);
  return content;
}
