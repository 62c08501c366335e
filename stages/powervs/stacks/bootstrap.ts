import { ownNames } from '../../../src/ibm/names.js';
import type { Resources } from '../declare.js';
import { powerProvider } from './common.js';
import { machine, type Placement } from './machine.js';

const bootstrap: Resources<'cluster' | 'bootstrap_pointer' | Placement, 'bootstrap_macs'> = (
  stack,
  { cluster, ...input },
  { tags },
) => {
  powerProvider(stack, cluster);

  const name = ownNames(cluster.infraId).bootstrapMachine;
  const macs = cluster.masters
    .slice(0, 1)
    .map((size) => [
      name,
      machine(stack, 'bootstrap', { ...size, name, userData: input.bootstrap_pointer, tags }, input),
    ]);

  return { bootstrap_macs: Object.fromEntries(macs) };
};
export default bootstrap;
