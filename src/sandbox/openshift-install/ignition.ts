import { base64, dataUrl, type Files, type Inputs, type PlatformParts, toYaml } from './assets.js';
import { type KeyPair, newAuthority, newClient, newServer, oneDay, tenYears } from './certificates.js';
import { domainOf } from './install-config.js';
import { pointerIgnition } from './machines.js';
import { releaseImage } from './release.js';

/** The real file is mostly scripts. Filler of their size keeps it too big to pass as user data. */
const bootkube = `#!/usr/bin/env bash\n${'# The sandbox simulates what this script does on a real bootstrap machine.\n'.repeat(2400)}`;

/** Everything that `create ignition-configs` leaves in the directory. */
export async function renderIgnition(inputs: Inputs, parts: PlatformParts, manifests: Files): Promise<Files> {
  const { config, release } = inputs;
  const tls = await certificates(inputs);
  const admin = kubeconfig(inputs, tls['kube-apiserver-lb-signer'], tls['admin-kubeconfig-client']);
  const files: Files = {
    '/root/.docker/config.json': config.pullSecret,
    '/usr/local/bin/bootkube.sh': bootkube,
    '/usr/local/bin/release-image-download.sh': `#!/usr/bin/env bash\nRELEASE_IMAGE=${releaseImage(release)}\n`,
    '/opt/openshift/auth/kubeconfig': admin,
    '/opt/openshift/tls/admin-kubeconfig-ca-bundle.crt': tls['admin-kubeconfig-signer'].cert,
    '/opt/openshift/tls/root-ca.crt': inputs.rootCa.cert,
    ...(config.additionalTrustBundle && { '/etc/pki/ca-trust/source/anchors/ca.crt': config.additionalTrustBundle }),
  };
  for (const [path, contents] of Object.entries(manifests)) files[`/opt/openshift/${path}`] = contents;
  for (const [name, { cert, key }] of Object.entries(tls)) {
    if (name.startsWith('admin-')) continue;
    files[`/opt/openshift/tls/${name}.crt`] = cert;
    files[`/opt/openshift/tls/${name}.key`] = key;
  }
  return {
    'auth/kubeadmin-password': inputs.kubeadminPassword,
    'auth/kubeconfig': admin,
    'bootstrap.ign': bootstrapIgnition(files, config.sshKey),
    'master.ign': pointerIgnition(inputs, 'master'),
    'worker.ign': pointerIgnition(inputs, 'worker'),
    'metadata.json': metadata(inputs, parts),
  };
}

async function certificates({ config, machineConfigServer }: Inputs) {
  const [admin, balancer, aggregator, kubelet] = await Promise.all([
    newAuthority('admin-kubeconfig-signer', tenYears),
    newAuthority('kube-apiserver-lb-signer', tenYears),
    newAuthority('aggregator-signer', oneDay),
    newAuthority('kubelet-signer', oneDay),
  ]);
  const apiServer = (host: string) =>
    newServer(balancer, 'O=kube-master, CN=system:kube-apiserver', [`${host}.${domainOf(config)}`], oneDay);
  return {
    'admin-kubeconfig-signer': admin,
    'admin-kubeconfig-client': await newClient(admin, 'O=system:masters, CN=system:admin', tenYears),
    'aggregator-signer': aggregator,
    'aggregator-client': await newClient(aggregator, 'O=kube-master, CN=system:kube-apiserver-proxy', oneDay),
    'kube-apiserver-lb-signer': balancer,
    'kube-apiserver-lb-server': await apiServer('api'),
    'kube-apiserver-internal-lb-server': await apiServer('api-int'),
    'kubelet-signer': kubelet,
    'machine-config-server': machineConfigServer,
  };
}

function kubeconfig({ config }: Inputs, authority: KeyPair, client: KeyPair): string {
  const { name } = config.metadata;
  const server = `https://api.${domainOf(config)}:6443`;
  const user = { 'client-certificate-data': base64(client.cert), 'client-key-data': base64(client.key) };
  return toYaml({
    clusters: [{ name, cluster: { server, 'certificate-authority-data': base64(authority.cert) } }],
    contexts: [{ name: 'admin', context: { cluster: name, user: 'admin' } }],
    'current-context': 'admin',
    preferences: {},
    users: [{ name: 'admin', user }],
  });
}

function bootstrapIgnition(files: Files, sshKey = ''): string {
  const unit = '[Service]\nWorkingDirectory=/opt/openshift\nExecStart=/usr/local/bin/bootkube.sh\nRestart=on-failure\n';
  return JSON.stringify({
    ignition: { version: '3.2.0' },
    passwd: { users: [{ name: 'core', sshAuthorizedKeys: [sshKey] }] },
    storage: {
      files: Object.entries(files).map(([path, contents]) => ({
        overwrite: true,
        path,
        user: { name: 'root' },
        contents: { source: dataUrl(contents) },
        mode: path.endsWith('.sh') ? 0o555 : 0o600,
      })),
    },
    systemd: { units: [{ contents: unit, name: 'bootkube.service' }] },
  });
}

function metadata({ config, uuid, infraId }: Inputs, parts: PlatformParts): string {
  const gates = (enabled: boolean) =>
    config.featureGates?.filter((gate) => gate.endsWith(`=${enabled}`)).map((gate) => gate.replace(/=.*/, ''));
  return JSON.stringify({
    clusterName: config.metadata.name,
    clusterID: uuid,
    infraID: infraId,
    ...parts.metadata,
    featureSet: config.featureSet ?? '',
    customFeatureSet: config.featureSet === 'CustomNoUpgrade' ? { enabled: gates(true), disabled: gates(false) } : null,
  });
}
