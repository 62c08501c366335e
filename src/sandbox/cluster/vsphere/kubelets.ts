import { messageOf } from '../../../errors.js';
import { base64 } from '../../openshift-install/assets.js';
import { signRequest } from '../../openshift-install/certificates.js';
import { apiPort, outsideAddress } from '../services.js';
import { initialisationProblem } from './cloud-controller.js';
import { isApproved, kubeletRequest, type SigningRequest } from './requests.js';
import type { Cluster, Guest, Simulation } from './simulation.js';

const secondsToReady = 60;

/** Takes each node from its first request to Ready, and signs what has been approved. */
export async function runKubelets(simulation: Simulation, cluster: Cluster): Promise<void> {
  const { requests } = simulation;
  for (const request of requests.where({ clusterId: cluster.id })) {
    if (request.certificate || !isApproved(request)) continue;
    const pem = await signRequest(cluster.blueprint.tls.servingSigner, atob(request.spec.request));
    requests.update(request.id, { certificate: base64(pem), version: (requests.get(request.id)?.version ?? 0) + 1 });
    if (!request.machineId) simulation.note(request.id, "an impostor's request was approved");
  }
  for (const guest of simulation.running({ clusterId: cluster.id })) {
    if (guest.role === 'bootstrap' || guest.admitted) continue;
    const obstacle = await advanceKubelet(simulation, cluster, guest).catch(messageOf);
    simulation.note(guest.name, obstacle ? `waiting: ${obstacle}` : 'is a node, and has its certificates');
    if (!obstacle) simulation.guests.update(guest.id, { admitted: true });
  }
  await fileImpostors(simulation, cluster);
}

async function advanceKubelet(simulation: Simulation, cluster: Cluster, guest: Guest): Promise<string | undefined> {
  const { id, name, role } = guest;
  async function pending(purpose: SigningRequest['purpose']): Promise<string | undefined> {
    const origin = { clusterId: cluster.id, machineId: id, purpose };
    // The bootstrap machine approves whatever is asked while it builds the control plane.
    const conditions = role === 'master' ? [{ type: 'Approved', status: 'True', reason: 'KubectlApprove' }] : [];
    const request =
      simulation.requests.find(origin) ??
      simulation.requests.put({ ...(await kubeletRequest(origin, guest)), conditions });
    return request.certificate
      ? undefined
      : `its ${purpose} request ${request.id} is not ${isApproved(request) ? 'signed' : 'approved'}`;
  }

  if (!guest.registered) {
    const asked = simulation.requests.find({ machineId: id, purpose: 'client' });
    // A kubelet that waits for its certificate has nothing to say.
    if (!asked || asked.certificate) simulation.connect(guest, `api-int.${cluster.blueprint.domain}`, apiPort);
    const client = await pending('client');
    if (client) return client;
    if (simulation.nodes(cluster).some((node) => node.name === name)) return 'another node has its name';
    simulation.guests.update(id, { registered: true });
  }
  if (!guest.readyAt) {
    const problem = initialisationProblem(simulation, cluster, guest);
    if (problem) return `it cannot be initialised: ${problem}`;
    simulation.guests.update(id, { readyAt: Date.now() + simulation.ms(secondsToReady) });
  }
  return pending('serving');
}

/** Three requests that a careless approver would take for those of the first worker, or of one more. */
async function fileImpostors(simulation: Simulation, { id: clusterId, blueprint }: Cluster): Promise<void> {
  const { requests, account } = simulation;
  if (!account.faultFile.last.impostorRequests || requests.where({ clusterId }).some(({ machineId }) => !machineId))
    return;
  const [worker] = simulation.running({ clusterId, role: 'worker' });
  if (!worker) return;
  const origin = { clusterId, machineId: undefined };
  requests.put(
    await kubeletRequest({ ...origin, purpose: 'client' }, { ...worker, name: `impostor.${blueprint.domain}` }),
  );
  requests.put(await kubeletRequest({ ...origin, purpose: 'serving' }, { ...worker, address: outsideAddress }));
  const borrowed = await kubeletRequest({ ...origin, purpose: 'client' }, worker);
  requests.put({ ...borrowed, spec: { ...borrowed.spec, username: 'system:serviceaccount:default:default' } });
}
