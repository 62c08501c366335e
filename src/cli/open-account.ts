import type { Account, Driver, Run } from '../../stages/driver.js';
import { defaultPlatform, loadDriver, type PlatformName, platformNames } from '../../stages/platforms.js';
import type { ClusterState } from '../state/cluster-state.js';
import type { Invocation } from './invocation.js';
import { findConfig, loadSettings, secretsIn } from './load-config.js';
import { joinSandbox, platformOfSandbox, sandboxDirOf, sandboxNotice, surroundingsIn } from './sandbox-link.js';
import { realCloud, runOf } from './surroundings.js';

/** For commands that work on no cluster's state. */
export async function startRun(invocation: Invocation, state: ClusterState): Promise<Run> {
  const sandboxDir = await sandboxDirOf(invocation.options, state);
  if (sandboxDir) invocation.reporter.say('info', sandboxNotice(sandboxDir));
  return runOf(invocation, sandboxDir ? surroundingsIn(await joinSandbox(invocation, sandboxDir)) : realCloud());
}

/** Where neither the directory nor a flag names a platform: the first that there is an account for. */
export async function platformAtHand(invocation: Invocation, state: ClusterState): Promise<PlatformName | undefined> {
  const sandboxDir = await sandboxDirOf(invocation.options, state);
  if (sandboxDir) return platformOfSandbox(await joinSandbox(invocation, sandboxDir));
  for (const name of platformNames) if ((await loadDriver(name)).hasAccount(realCloud().credentials)) return name;
  invocation.reporter.say('info', `Nothing names a platform, so it is ${defaultPlatform}. --platform names another.`);
  return undefined;
}

export const accountOf = (driver: Driver, run: Run, state: ClusterState): Account =>
  driver.account(run, async () => {
    const loaded = await findConfig(run.dir, state, { compare: false });
    if (loaded) run.conceal(...secretsIn(loaded));
    return { config: loaded?.config, settings: (await loadSettings(run.dir, state)).settings };
  });
