import type { Task } from '../operators.js';
import { consoleHost } from '../services.js';
import { initialisationProblem } from './cloud-controller.js';
import { checkControlPlaneSet, reconcileMasters, reconcileWorkers } from './machine-api.js';
import type { Context } from './simulation.js';
import { provisionVolumes, reconcileStoragePolicy } from './storage.js';

function initialiseMasters({ simulation, cluster }: Context): string | undefined {
  const masters = simulation.running({ clusterId: cluster.id, role: 'master' }).filter(({ readyAt }) => !readyAt);
  const problem = masters.map((master) => initialisationProblem(simulation, cluster, master)).find(Boolean);
  if (problem) throw new Error(problem);
  return masters.length > 0 ? `not yet nodes: ${masters.map(({ name }) => name).join(', ')}` : undefined;
}

/** Metrics are fetched from each kubelet, which needs its serving certificate for that. */
function scrapeKubelets({ simulation, cluster }: Context): string | undefined {
  const names = simulation.nodes(cluster).flatMap(({ name, admitted }) => (admitted ? [] : name));
  return names.length > 0 ? `no serving certificate: ${names.join(', ')}` : undefined;
}

/** The ingress operator's canary, which calls a route from a node. The console must work for users too. */
function checkRoutes({ simulation, cluster }: Context): string | undefined {
  const { routerCount } = cluster.blueprint;
  const routers = simulation.routers(cluster);
  if (routers.length < routerCount) return `${routers.length} of ${routerCount} routers have a node to run on`;
  const host = consoleHost(cluster);
  const reached = [
    ...[80, 443].map((port) => ({ asked: port, ...simulation.connectAsUser(host, port) })),
    ...routers.map((node) => ({ asked: 443, ...simulation.connect(node, host, 443) })),
  ];
  const astray = reached.find(({ asked, guest, port }) => port !== asked || guest.clusterId !== cluster.id);
  if (astray)
    throw new Error(
      `${host}:${astray.asked} leads to ${astray.guest.address}:${astray.port}, which is not this cluster's router`,
    );
  return undefined;
}

export const tasks: Task<Context>[] = [
  {
    name: 'node initialisation',
    operator: 'cloud-controller-manager',
    from: 'joining',
    once: true,
    holdsBack: (_phase, state) => state !== 'done',
    run: initialiseMasters,
  },
  { name: 'masters', operator: 'machine-api', from: 'serving', once: true, run: reconcileMasters },
  { name: 'workers', operator: 'machine-api', from: 'serving', run: reconcileWorkers },
  { name: 'control plane', operator: 'control-plane-machine-set', from: 'serving', run: checkControlPlaneSet },
  { name: 'storage policy', operator: 'storage', from: 'serving', run: reconcileStoragePolicy },
  { name: 'routes', operator: 'ingress', from: 'independent', run: checkRoutes },
  { name: 'metrics', operator: 'monitoring', from: 'independent', run: scrapeKubelets },
  { name: 'volumes', operator: 'storage', from: 'independent', once: true, run: provisionVolumes },
];
