import { allOrEveryError, ExitCode } from '../../../src/errors.js';
import { minutes, NotYet, type Pace, seconds, waitUntil } from '../../../src/wait.js';
import type { Session } from '../declare.js';
import { type PoolInput, poolsOf } from '../pools.js';
import type { Values } from '../values.js';

type Input = Pick<Values, 'cluster' | PoolInput> &
  Partial<Pick<Values, 'bootstrap_addresses' | 'control_plane_addresses'>>;

/**
 * Each member costs the provider one update of the balancer, of over a minute. The API sets a whole pool in one, but
 * it makes every member anew, so only empty pools are filled that way.
 */
export async function fillEmptyPools(input: Input, { ibm }: Session, pace: Pace): Promise<void> {
  const addresses = Object.values({ ...input.bootstrap_addresses, ...input.control_plane_addresses });
  if (addresses.length === 0) return;
  const vpc = (await ibm()).vpc(input.cluster.vpcRegion);

  const fill = async (type: 'public' | 'private'): Promise<void> => {
    const balancerId = input[`${type}_balancer_id`];
    for (const { id, port } of poolsOf(input.cluster).filter(({ balancer }) => balancer === type)) {
      const poolId = input[`${id}_pool_id`];
      if ((await vpc.members(balancerId, poolId).list()).length) continue;
      await vpc.replaceMembers(
        balancerId,
        poolId,
        addresses.map((address) => ({ address, port })),
      );
      await waitUntil(
        pace,
        { everyMs: seconds(2), limitMs: minutes(30), exitCode: ExitCode.infrastructure },
        async () =>
          (await vpc.balancerStatus(balancerId)).endsWith('_pending')
            ? new NotYet('the load balancers to take their members')
            : true,
      );
    }
  };
  await allOrEveryError([fill('private'), fill('public')]);
}
