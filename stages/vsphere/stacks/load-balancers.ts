import { balancerAdditions, balancerOf } from '../balancer/ignition.js';
import type { Resources } from '../declare.js';
import { dataUrlOf, roleConfigOf } from '../guestinfo.js';
import { balancerSize } from '../machines.js';
import { balancerLabel } from '../network/hosts.js';
import { vsphereProvider } from './common.js';
import { machine, type Place } from './machine.js';

const loadBalancers: Resources<Place | 'addresses' | 'balancer_setup', 'balancer_id'> = (stack, input, { tags }) => {
  const { cluster, addresses } = input;
  vsphereProvider(stack, cluster);

  const host = { name: balancerLabel, address: addresses.balancer };
  const pool = { ...cluster.controlPlane, ...balancerSize };
  const config = dataUrlOf(roleConfigOf(balancerAdditions(balancerOf(input))));
  return { balancer_id: machine(stack, { ...host, pool, index: 0, boots: { config }, tags }, input) };
};
export default loadBalancers;
