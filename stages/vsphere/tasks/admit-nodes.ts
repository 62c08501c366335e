import { admitNodes } from '../../../src/openshift/csr-approval.js';
import type { Kube } from '../../../src/openshift/kube.js';
import type { Pace } from '../../../src/wait.js';
import type { Session } from '../declare.js';
import { recordedIn } from '../network/addresses.js';
import { controlPlaneLabel, workerLabel } from '../network/hosts.js';

/** Lets in the nodes that were given addresses here, under their own names, and no others. */
export async function admitOurNodes({ config, state, say }: Session, kube: Kube, pace: Pace): Promise<void> {
  const assigned = await recordedIn(state);
  const nodes = (addresses: string[] = [], label: (index: number) => string, required: boolean) =>
    addresses.map((address, index) => ({ name: `${label(index)}.${config.domain}`, address, required }));
  const expected = [
    // The cluster may have replaced a master.
    ...nodes(assigned?.addresses.controlPlane, controlPlaneLabel, false),
    ...nodes(assigned?.worker_addresses, workerLabel, true),
  ];
  await admitNodes(kube, expected, pace, say);
}
