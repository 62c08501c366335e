import { ExitCode, InstallerError, listed } from '../errors.js';
import { once } from '../once.js';
import { type Lock, withLock, withLocks } from '../state/locks.js';
import { type Pace, silently } from '../wait.js';
import { asActivity } from './activity.js';
import type { StepResult } from './events.js';
import { ownStages } from './external.js';
import type { Installation } from './installation.js';
import { type Kind, mention } from './kinds.js';
import { destroyPart, destroyStack } from './stack/destroy.js';
import { kindsOf } from './stack/states.js';
import { isStack, type Stack, type Step } from './steps.js';
import { survey } from './survey.js';
import { type SweepOptions, sweep } from './sweep.js';

type Reporting = Pick<Installation, 'emit' | 'pacing'>;

/** Sweeps, says what was kept, and fails unless it has seen that nothing of ours is left. */
export function sweepClean(
  reporting: Reporting,
  kinds: Kind[],
  options: Pick<SweepOptions, 'stages' | 'beforeDeleting' | 'onUntouched'> = {},
): Promise<void> {
  const { emit } = reporting;
  const step = 'sweep';
  return asActivity(reporting, { name: step }, async (pace) => {
    const { deleted, kept, left } = await sweep(kinds, {
      ...options,
      pace,
      onDeleting: (resource, after) =>
        emit({
          type: 'resource-started',
          step,
          resource: mention([resource]),
          after: after.map((gone) => mention([gone])),
        }),
      onDeleted: ({ kind, name }) => emit({ type: 'resource', step, action: 'deleted', resource: `${kind} ${name}` }),
    });
    for (const { kind, name, reason } of kept)
      emit({ type: 'message', level: 'info', step, message: `kept ${kind} ${name}: ${reason}` });
    if (left.length === 0) return deleted.length ? 'destroyed' : 'unchanged';
    throw new InstallerError(
      ExitCode.infrastructure,
      listed(
        'These resources are left:',
        left.map(({ kind, name, blockedBy }) => `${kind} ${name}: ${blockedBy}`),
      ),
      {
        next: 'Remove what blocks them, and run the same command again.',
      },
    );
  });
}

/** Removes all that is ours, then empties the state. `beforeClearing` runs while the locks are still held. */
export function destroyEverything(installation: Installation, beforeClearing: () => Promise<void>): Promise<void> {
  const { state, platform, pacing } = installation;
  const locking = { pace: silently(pacing), wait: false };
  return withLocks(
    state.store,
    platform.steps.map(({ name }) => name),
    locking,
    async () => {
      const kinds = await kindsOf(installation);
      const wasWhole = !(await state.has('destroying'));
      const mark = once(() => state.mark('destroying'));
      await sweepClean(installation, kinds, {
        stages: ownStages(platform),
        beforeDeleting: mark,
        onUntouched: async () => (wasWhole ? state.unmark('destroying') : undefined),
      });
      await mark();
      await tidyUp(installation, 'cluster');
      await beforeClearing();
      await state.clear();
    },
  );
}

/** Hands the cluster its machines and pools, takes the bootstrap machine out of them, and destroys its stage. */
export async function destroyBootstrap(installation: Installation): Promise<void> {
  const { state, platform } = installation;
  await state.mark('handed-over');
  for (const stack of platform.steps.filter(isStack)) {
    const targets = stack.leavesWithBootstrap;
    if (targets)
      await underLock(installation, stack, (pace, lock) => destroyPart(installation, stack, targets, { pace, lock }));
  }
  const stages = ownStages(platform).filter((stage) =>
    platform.steps.some((step) => step.stage === stage && step.afterBootstrap === 'removed'),
  );
  for (const stage of stages) await destroyStage(installation, stage);
  await tidyUp(installation, 'bootstrap');
  await state.mark('bootstrap-destroyed');
}

async function tidyUp(installation: Installation, what: 'bootstrap' | 'cluster'): Promise<void> {
  const { afterDestroy } = installation.platform;
  if (!afterDestroy) return;
  await asActivity(installation, { name: 'tidy-up' }, async (pace) => {
    await afterDestroy(what, await kindsOf(installation), pace);
    return 'done';
  });
}

/** Terraform destroys what the states hold. A sweep then removes what they do not, and checks. */
export function destroyStage(installation: Installation, stage: string): Promise<void> {
  const { state, platform, pacing } = installation;
  const steps = platform.steps.filter((step) => step.stage === stage);
  // A killed run's Terraform may still be making what the sweep is to find.
  const swept = steps.filter(isStack).flatMap(({ name, leftToSweep }) => (leftToSweep ? [name] : []));
  const locking = { pace: silently(pacing), wait: false };
  return withLocks(state.store, swept, locking, () => destroySteps(installation, stage, steps));
}

async function destroySteps(installation: Installation, stage: string, steps: Step[]): Promise<void> {
  const { state } = installation;
  const kinds = await kindsOf(installation);

  // Terraform would delete a container with all that is in it, whoever's that is.
  const { kept, recordProofs } = await survey(kinds, { stages: [stage] });
  const blocked = kept.filter((resource) => resource.blocked);
  if (blocked.length) {
    throw new InstallerError(
      ExitCode.infrastructure,
      listed(
        `Stage ${stage} cannot be destroyed:`,
        blocked.map(({ kind, name, reason }) => `${kind} ${name}: ${reason}`),
      ),
    );
  }
  await recordProofs();

  for (const step of steps) {
    const record = await state.record(step.name);
    if (record) await state.saveRecord(step.name, { ...record, status: 'started' });
  }
  const spare = kept.map(({ id }) => id);
  for (const stack of steps.filter(isStack).reverse()) {
    if (stack.leftToSweep) continue;
    await underLock(installation, stack, (pace, lock) => destroyStack(installation, stack, { pace, lock, spare }));
  }
  await sweepClean(installation, kinds, { stages: [stage] });
  for (const { name } of steps) await state.forget(name);
}

function underLock(
  installation: Installation,
  stack: Stack,
  work: (pace: Pace, lock: Lock) => Promise<StepResult>,
): Promise<void> {
  const wait = stack.follows.length > 0;
  return asActivity(installation, stack, (pace) =>
    withLock(installation.state.store, stack.name, { pace, wait }, (lock) => work(pace, lock)),
  );
}
