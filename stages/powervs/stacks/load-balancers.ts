import { IsLb } from '../../../src/bindings/generated/providers/ibm/is-lb/index.js';
import { IsLbListener } from '../../../src/bindings/generated/providers/ibm/is-lb-listener/index.js';
import { IsLbPool } from '../../../src/bindings/generated/providers/ibm/is-lb-pool/index.js';
import type { Resources } from '../declare.js';
import { publicBalancerNameOf } from '../expectations.js';
import { type PoolOutput, poolsOf } from '../pools.js';
import { ifPublished } from '../topologies.js';
import { tagged, vpcProvider } from './common.js';
import { alias } from './record.js';

/** A member that stops answering is out of the pool after about ten seconds. */
const healthCheck = { healthType: 'https', healthDelay: 5, healthTimeout: 3, healthRetries: 2 };

/** Watches are idle for longer than the default of 50 seconds. The API server ends them within an hour. */
const idleConnectionTimeout = 3600;

/** IBM's default. Left unset, the provider would read it back and plan to remove it in every run. */
const connectionLimit = 15000;

const loadBalancers: Resources<
  'cluster' | 'resource_group_id' | 'subnet_ids' | 'public_api_group_id' | 'private_api_group_id',
  'public_balancer_id' | 'public_balancer_name' | 'private_balancer_id' | 'private_balancer_name' | PoolOutput
> = (stack, { cluster, ...input }, tagging) => {
  vpcProvider(stack, cluster);
  const poolIds = {} as Record<PoolOutput, string>;

  const balancer = (type: 'public' | 'private', name: string): IsLb => {
    const lb = new IsLb(stack, type, {
      name,
      type,
      subnets: input.subnet_ids,
      // Binding a group later would cost another update of the balancer.
      securityGroups: [input[`${type}_api_group_id`]],
      resourceGroup: input.resource_group_id,
      ...tagged(tagging),
    });

    const served = poolsOf(cluster)
      .filter((pool) => pool.balancer === type)
      .map(({ id, name, port, healthPath }) => {
        const pool = new IsLbPool(stack, id, {
          lb: lb.id,
          name,
          protocol: 'tcp',
          algorithm: 'round_robin',
          ...healthCheck,
          healthMonitorUrl: healthPath,
        });
        poolIds[`${id}_pool_id`] = pool.poolId;
        return { id, port, pool };
      });
    // The provider does not queue a listener behind a pool, and a busy balancer refuses it.
    const dependsOn = served.map(({ pool }) => pool);
    for (const { id, port, pool } of served) {
      new IsLbListener(stack, `${id}_listener`, {
        lb: lb.id,
        port,
        protocol: 'tcp',
        defaultPool: pool.poolId,
        idleConnectionTimeout,
        connectionLimit,
        dependsOn,
      });
    }
    return lb;
  };

  const published = ifPublished(cluster, () => {
    const external = balancer('public', publicBalancerNameOf(cluster));
    alias(stack, cluster, 'api', external.hostname);
    return { public_balancer_id: external.id, public_balancer_name: external.name };
  });
  const internal = balancer('private', cluster.privateBalancerName);
  if (cluster.publish === 'Internal') alias(stack, cluster, 'api', internal.hostname);
  alias(stack, cluster, 'api-int', internal.hostname);

  return {
    ...published,
    private_balancer_id: internal.id,
    private_balancer_name: internal.name,
    ...poolIds,
  };
};
export default loadBalancers;
