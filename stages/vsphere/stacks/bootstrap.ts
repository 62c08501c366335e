import type { Resources } from '../declare.js';
import { bootstrapLabel } from '../network/hosts.js';
import { vsphereProvider } from './common.js';
import { machine, type Place } from './machine.js';

/** A clone inherits its source's guestinfo, and the provider reads back only the keys that it set itself. */
const bootstrap: Resources<Place | 'addresses' | 'bootstrap_source_uuid', 'bootstrap_id'> = (
  stack,
  input,
  { tags },
) => {
  const { cluster, addresses, bootstrap_source_uuid: source } = input;
  vsphereProvider(stack, cluster);

  const host = { name: bootstrapLabel, address: addresses.bootstrap };
  return {
    bootstrap_id: machine(stack, { ...host, pool: cluster.controlPlane, index: 0, boots: { source }, tags }, input),
  };
};
export default bootstrap;
