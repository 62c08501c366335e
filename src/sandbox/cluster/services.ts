import type { Pool } from '../account/model.js';
import { type Guest, hasReached, type Simulation } from './state.js';

export const sshPort = 22;
export const apiPort = 6443;
export const machineConfigPort = 22623;

/** The router's node ports, by the port that they are published on. */
export const routerPorts = new Map([
  [80, 30080],
  [443, 30443],
]);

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
  return [...routerPorts.values()].includes(port);
}

export function passesCheck({ type, urlPath = '/' }: Pool['monitor'], port: number): boolean {
  return type === 'tcp' || (type === 'https' && Boolean(healthPaths[port]?.includes(urlPath)));
}
