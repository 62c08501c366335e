import type { Tables } from '../account/operations.js';
import { type Cluster, type Guest, hasReached, type Simulation } from './state.js';

export const sshPort = 22;
export const apiPort = 6443;
export const machineConfigPort = 22623;

export const consoleHost = ({ blueprint }: Cluster): string => `console-openshift-console.apps.${blueprint.domain}`;

/** Where the users usually are: an address from a block that is reserved for documentation. */
export const outsideAddress = '203.0.113.10';

/** The users' hosts in the networks that a config admits to the API. */
export const namedClients = (tables: Tables): string[] =>
  tables.settings.all().flatMap(({ id, value }) => (id.startsWith('client in ') ? value : []));

/** What a request with no credentials gets a 200 for. All of these speak TLS. */
const healthPaths: Record<number, string[]> = {
  [apiPort]: ['/readyz', '/livez', '/healthz', '/version'],
  [machineConfigPort]: ['/healthz'],
};

export function listensOn(simulation: Simulation, guest: Guest, port: number): boolean {
  if (port === sshPort) return true;
  const controlPlanePort = port === apiPort || port === machineConfigPort;
  if (guest.role === 'bootstrap') return controlPlanePort;
  const cluster = simulation.clusters.get(guest.clusterId);
  if (!cluster || !hasReached(cluster, 'serving')) return false;
  if (controlPlanePort) return guest.role === 'master' && simulation.hasQuorum(cluster);
  return simulation.routerListens(cluster, guest, port);
}

export function passesCheck(
  { type, urlPath = '/' }: { type: string; urlPath?: string | undefined },
  port: number,
): boolean {
  return type === 'tcp' || (type === 'https' && Boolean(healthPaths[port]?.includes(urlPath)));
}
