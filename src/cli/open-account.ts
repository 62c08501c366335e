import type { IbmCloud } from '../ibm/cloud.js';
import type { ClusterState } from '../state/cluster-state.js';
import type { Invocation } from './invocation.js';
import { joinSandbox, sandboxDirOf, sandboxNotice, surroundingsIn } from './sandbox-link.js';
import { logIn, realCloud, type Surroundings } from './surroundings.js';

/** For commands that need only an API key. */
export async function openAccount(
  invocation: Invocation,
  state: ClusterState,
): Promise<{ cloud: IbmCloud } & Pick<Surroundings, 'interval'>> {
  const sandboxDir = await sandboxDirOf(invocation.options, state);
  if (sandboxDir) invocation.reporter.say('info', sandboxNotice(sandboxDir));
  const surroundings = sandboxDir ? surroundingsIn(await joinSandbox(invocation, sandboxDir)) : realCloud();
  return { cloud: await logIn(invocation, surroundings), interval: surroundings.interval };
}
