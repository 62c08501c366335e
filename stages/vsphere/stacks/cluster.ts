import type { Resources } from '../declare.js';
import { controlPlaneLabel } from '../network/hosts.js';
import { vsphereProvider } from './common.js';
import { machine, type Place, urlOfVariable } from './machine.js';

const controlPlane: Resources<Place | 'addresses' | 'master_ignition', 'control_plane_ids'> = (
  stack,
  input,
  { tags },
) => {
  const { cluster, addresses } = input;
  vsphereProvider(stack, cluster);

  const common = { pool: cluster.controlPlane, boots: { config: urlOfVariable(input.master_ignition) }, tags };
  return {
    control_plane_ids: addresses.controlPlane.map((address, index) =>
      machine(stack, { ...common, name: controlPlaneLabel(index), address, index }, input),
    ),
  };
};
export default controlPlane;
