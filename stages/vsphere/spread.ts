import type { Cluster, FailureDomain } from './values.js';

/** A pool's machines take its failure domains in turn, so a machine's place does not depend on how many there are. */
export function failureDomainOf(
  placement: FailureDomain[],
  { failureDomains }: Pick<Cluster['compute'], 'failureDomains'>,
  index: number,
): FailureDomain {
  const name = failureDomains[index % failureDomains.length];
  const found = placement.find((each) => each.name === name);
  if (!found) throw new Error(`The failure domain ${name} was not looked up`);
  return found;
}
