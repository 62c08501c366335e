import { TerraformIterator, Token } from 'cdktf';
import { IsLbPoolMember } from '../../../src/bindings/generated/providers/ibm/is-lb-pool-member/index.js';
import type { Resources } from '../declare.js';
import { type PoolInput, poolsOf } from '../pools.js';
import { vpcProvider } from './common.js';

/** Members queue for their balancer, and the time in the queue counts against the limit. */
const timeouts = { create: '45m', delete: '45m' };

/** The pool members, the bootstrap machine's apart from the rest so that they can leave alone. */
const postBootstrap: Resources<'cluster' | 'bootstrap_addresses' | 'control_plane_addresses' | PoolInput, never> = (
  stack,
  { cluster, ...input },
) => {
  vpcProvider(stack, cluster);

  for (const { id, balancer, port } of poolsOf(cluster)) {
    for (const role of ['bootstrap', 'control_plane'] as const) {
      const forEach = TerraformIterator.fromMap(input[`${role}_addresses`]);
      new IsLbPoolMember(stack, `${id}_${role}`, {
        forEach,
        lb: input[`${balancer}_balancer_id`],
        pool: input[`${id}_pool_id`],
        port,
        targetAddress: Token.asString(forEach.value),
        timeouts,
      });
    }
  }

  return {};
};
export default postBootstrap;
