import { ExitCode, InstallerError } from '../../src/errors.js';
import type { Cluster } from './values.js';

export const workspaceNameOf = ({ workspace }: Cluster): string =>
  'guid' in workspace ? workspace.guid : workspace.name;

export function publicBalancerNameOf(cluster: Cluster): string {
  if (cluster.publicBalancerName) return cluster.publicBalancerName;
  throw new InstallerError(ExitCode.config, "The control plane's Machines name no public load balancer.");
}

/** The outputs that are not what the manifests ask for. A list matches if it has the same names in any order. */
export function disagreements<T extends Record<string, unknown>>(
  outputs: T,
  expected: { [Name in keyof T]?: string | string[] | RegExp },
): string[] {
  const show = (value: unknown): string => [value].flat().map(String).sort().join(', ');
  return Object.entries(expected).flatMap(([name, wanted]) => {
    const given = show(outputs[name]);
    const agrees = wanted === undefined || (wanted instanceof RegExp ? wanted.test(given) : show(wanted) === given);
    return agrees ? [] : [`${name} is ${given}, and the manifests ask for ${show(wanted)}`];
  });
}
