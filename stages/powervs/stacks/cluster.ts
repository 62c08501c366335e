import type { Resources } from '../declare.js';
import { powerProvider } from './common.js';
import { machine, type Placement } from './machine.js';

/** The control plane. The cluster adopts these machines by name, and makes its workers itself. */
const controlPlane: Resources<'cluster' | 'master_ignition' | Placement, 'control_plane_macs'> = (
  stack,
  { cluster, ...input },
  { tags },
) => {
  powerProvider(stack, cluster);

  const macs = cluster.masters.map((master, index) => [
    master.name,
    machine(stack, `master_${index}`, { ...master, userData: input.master_ignition, tags }, input),
  ]);

  return { control_plane_macs: Object.fromEntries(macs) };
};
export default controlPlane;
