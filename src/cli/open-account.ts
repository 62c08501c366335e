import type { Account, Driver, Run } from '../../stages/driver.js';
import type { ClusterState } from '../state/cluster-state.js';
import type { Invocation } from './invocation.js';
import { findConfig, loadSettings, secretsIn } from './load-config.js';
import { joinSandbox, sandboxDirOf, sandboxNotice, surroundingsIn } from './sandbox-link.js';
import { realCloud, runOf } from './surroundings.js';

/** For commands that work on no cluster's state. */
export async function startRun(invocation: Invocation, state: ClusterState): Promise<Run> {
  const sandboxDir = await sandboxDirOf(invocation.options, state);
  if (sandboxDir) invocation.reporter.say('info', sandboxNotice(sandboxDir));
  return runOf(invocation, sandboxDir ? surroundingsIn(await joinSandbox(invocation, sandboxDir)) : realCloud());
}

export const accountOf = (driver: Driver, run: Run, state: ClusterState): Account =>
  driver.account(run, async () => {
    const loaded = await findConfig(run.dir, state, { compare: false });
    if (loaded) run.conceal(...secretsIn(loaded));
    return { config: loaded?.config, settings: (await loadSettings(run.dir, state)).settings };
  });
