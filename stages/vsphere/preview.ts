import type { Session } from './declare.js';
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
  return { ...network, placement, cluster: clusterOf(facts ?? expected, session) };
}
