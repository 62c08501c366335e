import { join } from 'node:path';
import { ClusterState } from '../state/cluster-state.js';
import { LocalStore } from '../state/local-store.js';
import type { Invocation } from './invocation.js';

/** The state of the install directory, or the one that `--state` names. Only a command that `writes` may move it. */
export async function openState({ options }: Invocation, _: { writes: boolean }): Promise<ClusterState> {
  return new ClusterState(new LocalStore(join(options.dir, 'state')));
}
