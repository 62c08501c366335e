import type { Resources } from '../declare.js';
import { workerLabel } from '../network/hosts.js';
import { vsphereProvider } from './common.js';
import { machine, type Place, urlOfVariable } from './machine.js';

const workers: Resources<Place | 'worker_addresses' | 'worker_ignition', 'worker_ids'> = (stack, input, { tags }) => {
  const { cluster, worker_addresses: addresses } = input;
  vsphereProvider(stack, cluster);

  const common = { pool: cluster.compute, boots: { config: urlOfVariable(input.worker_ignition) }, tags };
  return {
    worker_ids: addresses.map((address, index) =>
      machine(stack, { ...common, name: workerLabel(index), address, index }, input),
    ),
  };
};
export default workers;
