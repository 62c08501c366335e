import { messageOf } from '../../errors.js';
import { apiPort } from './services.js';
import { type Cluster, hasReached, type Phase, phases, type Simulation } from './state.js';

/** Bootstrap takes 1500 s from the masters' joining, and the rest of the install 1800 s. */
const secondsIn: Record<Phase, number> = {
  joining: 0,
  starting: 900,
  serving: 600,
  bootstrapped: 120,
  independent: 1680,
  installed: 0,
};

/** Moves a cluster to its next phase once its time is up and nothing holds it back. */
export function advance(simulation: Simulation, cluster: Cluster): void {
  const { id, phase, blueprint } = cluster;
  if (simulation.guests.where({ clusterId: id }).length === 0) {
    simulation.clusters.delete(id);
    return;
  }
  const next = phases[phases.indexOf(phase) + 1];
  if (!next || cluster.broken) return;
  if (!hasReached(cluster, 'independent') && simulation.running({ id }).length === 0) {
    simulation.clusters.update(id, { broken: true });
    simulation.note(blueprint.infraId, 'broken for good: the bootstrap machine went away while etcd still needed it');
    return;
  }
  if (Date.now() - cluster.phaseSince < simulation.ms(secondsIn[phase])) return;
  const obstacle = masterObstacle(simulation, cluster) ?? taskObstacle(simulation, cluster);
  if (!obstacle) simulation.clusters.update(id, { phase: next, phaseSince: Date.now() });
  simulation.note(blueprint.infraId, obstacle ? `waiting: ${obstacle}` : `now ${next}`);
}

function masterObstacle(simulation: Simulation, cluster: Cluster): string | undefined {
  const { masterCount, domain } = cluster.blueprint;
  const masters = simulation.running({ clusterId: cluster.id, role: 'master' });
  const [master] = masters;
  const enough = cluster.phase === 'bootstrapped' ? masters.length >= masterCount : simulation.hasQuorum(cluster);
  if (!master || !enough) return `${masters.length} of ${masterCount} masters have joined`;
  try {
    const { guest, port } = simulation.connect(master, `api-int.${domain}`, apiPort);
    if (guest.clusterId === cluster.id && port === apiPort) return undefined;
    return `api-int.${domain}:${apiPort} leads to ${guest.address}:${port}, which is not this cluster's API`;
  } catch (error) {
    return `the masters cannot reach the API: ${messageOf(error)}`;
  }
}

function taskObstacle({ tasks }: Simulation, { phase, reports }: Cluster): string | undefined {
  const open = tasks.find(({ name, holdsBack }) => {
    const state = reports[name]?.state ?? 'waiting';
    return phase === 'independent' ? state !== 'done' : holdsBack?.(phase, state);
  });
  return open && `${open.name}: ${reports[open.name]?.message ?? 'not started'}`;
}
