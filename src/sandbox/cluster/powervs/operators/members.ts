import { found, type Outcome } from '../../operators.js';
import type { Blueprint } from '../blueprint.js';
import { type Context, findBalancer, login, membersPath, poolsOf } from './task.js';

const resyncSeconds = 600;
/** Terraform's own pace does not scale, so at high speed the cluster would always overtake it. */
const shortestResyncMs = 2000;

/** The gaps as last seen, and since when. `filling` is set once Machine API has begun on them. */
const sightings = new WeakMap<Blueprint, { gaps: string; since: number; filling: boolean }>();

/** Machine API puts every master in every pool of the balancers that its Machine names, but the one for SSH. */
export async function registerMasters(context: Context): Outcome {
  const { simulation, cluster } = context;
  const { blueprint } = cluster;
  const rest = await login(context, 'machine-api');
  const masters = simulation.nodes(cluster).flatMap(({ name, address }) => {
    const balancers = blueprint.masters.find((master) => master.name === name)?.template.loadBalancers ?? [];
    return balancers.map((balancer) => ({ address, balancerName: balancer.name }));
  });

  const gaps = [];
  for (const name of new Set(masters.map(({ balancerName }) => balancerName))) {
    const balancer = found(await findBalancer(rest, name), `load balancer ${name}`);
    const pools = await poolsOf(rest, balancer);
    if (pools.length === 0) throw new Error(`load balancer ${name} has no pool`);
    for (const pool of pools.filter((each) => each.name !== 'bootstrap-node')) {
      const port = pool.members[0]?.port;
      if (!port) throw new Error(`pool ${pool.name} of ${name} has no member to take the port from`);
      for (const { address } of masters.filter(({ balancerName }) => balancerName === name)) {
        if (!pool.members.some(({ target }) => target.address === address))
          gaps.push({ balancer, pool, address, port });
      }
    }
  }
  if (gaps.length === 0) {
    sightings.delete(blueprint);
    return undefined;
  }

  const text = gaps.map(({ pool, address }) => `${address} in ${pool.name}`).join(', ');
  const last = sightings.get(blueprint);
  const sighting = last?.filling || last?.gaps === text ? last : { gaps: text, since: Date.now(), filling: false };
  sightings.set(blueprint, sighting);
  sighting.filling ||= Date.now() - sighting.since >= Math.max(simulation.ms(resyncSeconds), shortestResyncMs);
  const gap = gaps.find(({ balancer }) => balancer.provisioning_status === 'active');
  if (sighting.filling && gap) {
    const body = { port: gap.port, target: { address: gap.address } };
    await rest.call('IS_NG_API', membersPath(gap.balancer, gap.pool), { body });
  }
  return `masters are missing from pools: ${text}`;
}
