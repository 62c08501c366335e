import { randomUUID } from 'node:crypto';
import { messageOf } from '../../errors.js';
import { newAuthority, newServer, tenYears } from '../openshift-install/certificates.js';
import { type Blueprint, type Manifests, readBlueprint } from './blueprint.js';
import { BootFailure, type Ignition, inlineText } from './ignition.js';
import { machineConfigPort } from './services.js';
import type { Cluster, Guest, Reached, Simulation } from './state.js';

export type Membership = Pick<Guest, 'clusterId' | 'role'>;

/** Says why a machine does not boot. After a BootFailure it is not tried again. */
export async function tryToBoot(
  simulation: Simulation,
  { id, name }: { id: string; name: string },
  boot: () => Promise<void>,
): Promise<void> {
  if (simulation.failures.get(id)) return;
  await boot().catch((error: unknown) => {
    const final = error instanceof BootFailure;
    if (final) simulation.failures.put({ id });
    simulation.note(name, `${final ? 'failed to boot' : 'waiting'}: ${messageOf(error)}`);
  });
}

/** Fetches a node's config from the machine config server that it points to. */
export async function join(
  simulation: Simulation,
  connect: (host: string, port: number) => Reached,
  pointer: string,
  config: Ignition,
): Promise<Membership> {
  const url = URL.parse(pointer);
  const role = (['master', 'worker'] as const).find((name) => url?.pathname === `/config/${name}`);
  if (url?.protocol !== 'https:' || !role) throw new BootFailure('its config merges no machine config server URL');
  const trusted = await Promise.all(
    config.ignition.security.tls.certificateAuthorities.map((authority) => inlineText(authority)),
  );
  const { guest, port } = connect(url.hostname, Number(url.port || 443));
  const blueprint = simulation.clusters.get(guest.clusterId)?.blueprint;
  if (!blueprint || port !== machineConfigPort) {
    throw new Error(`${url.host} leads to ${guest.address}:${port}, which is no machine config server`);
  }
  if (url.hostname !== `api-int.${blueprint.domain}` || !trusted.some((pem) => pem.includes(blueprint.tls.rootCa))) {
    throw new Error(`the certificate of ${url.host} is signed by an unknown authority: the root CA differs`);
  }
  if (role === 'worker' && guest.role === 'bootstrap') throw new Error('the bootstrap machine serves only masters');
  return { clusterId: guest.clusterId, role };
}

/** The cluster that a bootstrap machine starts. `describe` adds what its platform reads from the manifests. */
export async function newCluster<Own extends Blueprint>(
  simulation: Simulation,
  id: string,
  config: Ignition,
  describe: (common: Blueprint, manifests: Manifests) => Own,
): Promise<Cluster<Own>> {
  const now = Date.now();
  const ageMs = simulation.account.faultFile.last.ageCertificatesHours * 3600_000;
  const blueprint = await readBlueprint(config, now + ageMs)
    .then((read) => describe(...read))
    .catch((error: unknown) => {
      throw new BootFailure(messageOf(error));
    });
  const hosts = [`api.${blueprint.domain}`];
  return {
    id,
    blueprint,
    createdAt: now,
    phase: 'joining',
    phaseSince: now,
    broken: false,
    reports: {},
    adoptedMasters: [],
    volumeUids: { attached: randomUUID(), detached: randomUUID() },
    // A real cluster keeps renewing the one-day certificate that it was given.
    servingCertificate: await newServer(blueprint.tls.servingSigner, 'CN=system:kube-apiserver', hosts, tenYears),
    ingressCa: (await newAuthority('ingress-operator', tenYears)).cert,
  };
}
