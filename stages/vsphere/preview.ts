import type { Session } from './declare.js';
import { failureDomainOf } from './machines.js';
import { previewNetwork } from './network/index.js';
import { clusterOf } from './tasks/assets.js';
import { placementOf } from './tasks/placement.js';
import type { Values } from './values.js';

/** The values that shape the stacks, without running openshift-install or changing anything. */
export async function preview(session: Session): Promise<Partial<Values>> {
  const { state, assets, config } = session;
  const [facts, placement, network] = await Promise.all([
    state.identity().then((identity) => identity && assets.peekFacts()),
    placementOf(session),
    previewNetwork(session),
  ]);
  const expected = { infraId: `${config.name}-xxxxx`, domain: config.domain };
  const cluster = clusterOf(facts ?? expected, session);
  // The provider looks for a clone's source when it plans. Ours is made anew if it is gone, and is like the template.
  const source = failureDomainOf(placement, cluster.controlPlane, 0).template.uuid;
  return { ...network, placement, cluster, bootstrap_source_uuid: source };
}
