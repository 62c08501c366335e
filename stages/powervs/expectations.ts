import { ExitCode, InstallerError } from '../../src/errors.js';
import type { Cluster } from './values.js';

export const workspaceNameOf = ({ workspace }: Cluster): string =>
  'guid' in workspace ? workspace.guid : workspace.name;

export function publicBalancerNameOf(cluster: Cluster): string {
  if (cluster.publicBalancerName) return cluster.publicBalancerName;
  throw new InstallerError(ExitCode.config, "The control plane's Machines name no public load balancer.");
}
