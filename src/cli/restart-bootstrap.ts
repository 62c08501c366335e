import { asActivity } from '../engine/activity.js';
import { ownStages } from '../engine/external.js';
import type { Finding, Kind } from '../engine/kinds.js';
import type { Lifecycles } from '../engine/schedule.js';
import { destroyStack } from '../engine/stack/destroy.js';
import { kindsOf } from '../engine/stack/states.js';
import { isStack } from '../engine/steps.js';
import { sweepClean } from '../engine/teardown.js';
import { allOrEveryError, ExitCode, InstallerError } from '../errors.js';
import type { Files } from '../openshift/files.js';
import { earlyExpiry, isRenewable, refuseUnlessRenewable, renewed, replaceIgnition } from '../openshift/renewal.js';
import { withLock, withLocks } from '../state/locks.js';
import { silently } from '../wait.js';
import { isPastBootstrap } from './past-bootstrap.js';
import type { Site } from './site.js';

const machineStages = ['bootstrap', 'cluster'];

/**
 * Takes away the machines and all that their cluster made, and renews Ignition, so that the stages build them anew.
 * Each part can be done again, and until all are, its marker keeps other commands from building on the remains.
 */
export async function restartBootstrap(site: Site, lifecycles: Lifecycles): Promise<void> {
  const { state, platform, assets, pacing } = site;
  const { stepsKeptOnRestart, kindsDeletedOnRestart } = site.driver.landmarks;
  const isOfDeadCluster = ({ stage, kind }: Finding): boolean =>
    stage === 'cluster' || (stage === 'bootstrap' && kindsDeletedOnRestart.includes(kind));
  await refuseRestart(site, lifecycles);
  const steps = platform.steps.filter(
    ({ name, stage = '' }) => machineStages.includes(stage) && !stepsKeptOnRestart.includes(name),
  );
  const names = steps.map(({ name }) => name);
  const locking = { pace: silently(pacing), wait: false };

  await withLocks(state.store, ['ignition', ...names], locking, async () => {
    const old = await assets.peekIgnition();
    // Made first, so that nothing is deleted if it cannot be.
    const fresh = old && (await freshIgnition(site, old));
    const kinds = (await kindsOf(site)).map(
      (kind): Kind => ({ ...kind, find: async (look) => ((await kind.find?.(look)) ?? []).filter(isOfDeadCluster) }),
    );
    await state.mark('restarting-bootstrap');
    await allOrEveryError([sweepClean(site, kinds), lifecycles['post-bootstrap'] === 'sync' && emptyPools(site)]);
    for (const name of names) await state.forget(name);
    if (fresh) await replaceIgnition(site, old, fresh);
    await state.unmark('restarting-bootstrap');
  });
}

export async function refuseIfRestarting({ state }: Site): Promise<void> {
  if (!(await state.has('restarting-bootstrap'))) return;
  throw new InstallerError(ExitCode.bootstrap, 'A restart of bootstrap was cut short.', {
    next: 'Finish it with `installer create cluster --restart-bootstrap`.',
  });
}

async function refuseRestart(site: Site, lifecycles: Lifecycles): Promise<void> {
  await site.state.requireIdentity();
  if (await isPastBootstrap(site)) {
    throw new InstallerError(
      ExitCode.other,
      'Bootstrap is complete, and restarting it would destroy a working cluster.',
      {
        next: 'Run `installer create cluster` to go on, or `installer destroy cluster` to start again.',
      },
    );
  }
  if (machineStages.every((stage) => lifecycles[stage] === 'sync' && ownStages(site.platform).includes(stage))) return;
  throw new InstallerError(ExitCode.config, 'Restarting bootstrap must apply both the bootstrap and cluster stages.', {
    next: 'Run `installer create cluster --restart-bootstrap`, with no lifecycle or outputs for those stages.',
  });
}

/** Nothing if bootstrap.ign is the user's work and still lasts. */
async function freshIgnition(site: Site, old: Files): Promise<Files | undefined> {
  const expiry = await earlyExpiry(old);
  if (expiry) await refuseUnlessRenewable(site, old, expiry, { asked: true });
  return expiry || isRenewable(old) ? renewed(site, old) : undefined;
}

/** New machines may swap the old ones' addresses, and an empty pool is filled in one update. */
async function emptyPools(site: Site): Promise<void> {
  for (const stack of site.platform.steps.filter(isStack).filter(({ follows }) => follows.length)) {
    await asActivity(site, stack, (pace) =>
      withLock(site.state.store, stack.name, { pace, wait: true }, (lock) =>
        destroyStack(site, stack, { pace, lock, spare: [] }),
      ),
    );
  }
}
