import { isDeepStrictEqual } from 'node:util';
import { ExitCode, InstallerError, listed, messageOf, together } from '../errors.js';
import { clearDeadLocks, withLock } from '../state/locks.js';
import { type Pace, silently } from '../wait.js';
import { asActivity } from './activity.js';
import type { StepResult } from './events.js';
import type { Installation } from './installation.js';
import type { Job } from './schedule.js';
import { applyStack } from './stack/apply.js';
import { withAttempts } from './stack/attempts.js';
import { describeDifference, differencesOf } from './stack/differences.js';
import { HeadStart } from './stack/head-start.js';
import { isStack, type Stack, type Step, type Task, type Values } from './steps.js';
import { checkedOutputs, missingInputs, readInputs, withSecretsHashed } from './values.js';

export interface RunOptions {
  serial?: boolean | undefined;
  allowReplace?: boolean | undefined;
}

/** Starts each job as soon as those before it are done. After a failure the others go on, unless they needed it. */
export async function runJobs(installation: Installation, jobs: Job[], options: RunOptions = {}): Promise<void> {
  const { signal } = installation.pacing;
  const waiting = new Set(jobs);
  const running = new Set<Promise<void>>();
  const done = new Set<Step>();
  const failures: InstallerError[] = [];
  const synced = jobs.filter(({ lifecycle }) => lifecycle === 'sync').map(({ step }) => step);
  const headStart = new HeadStart(installation, options.serial ? [] : synced.filter(isStack));

  for (;;) {
    for (const job of waiting) {
      if (signal.aborted || (options.serial && (running.size || failures.length))) break;
      if (!job.after.every((step) => done.has(step))) continue;
      waiting.delete(job);
      const activity = { ...job.step, after: options.serial ? undefined : job.after.map(({ name }) => name) };
      const run: Promise<void> = asActivity(installation, activity, (pace) =>
        runJob(installation, job, pace, { ...options, headStart }),
      )
        .then(() => void done.add(job.step))
        .catch((error) => void failures.push(inStep(job.step, error)))
        .finally(() => running.delete(run));
      running.add(run);
    }
    if (running.size === 0) break;
    await Promise.race(running);
  }

  await headStart.finish();
  signal.throwIfAborted();
  const [first, ...rest] = failures;
  if (first) throw together([first, ...rest]);
  await clearDeadLocks(installation.state.store, silently(installation.pacing));
}

export function inStep({ name, stage }: Step, error: unknown): InstallerError {
  const known = error instanceof InstallerError ? error : undefined;
  const place = stage ? `Stage ${stage}${stage === name ? '' : ` (${name})`}` : `Step ${name}`;
  return new InstallerError(known?.exitCode ?? ExitCode.other, `${place}: ${messageOf(error)}`, {
    next: known?.next ?? 'Remove the cause and run the same command again. It continues where it stopped.',
    cause: error,
  });
}

async function runJob(
  installation: Installation,
  job: Job,
  pace: Pace,
  { allowReplace, headStart }: RunOptions & { headStart: HeadStart },
): Promise<StepResult> {
  const { step, lifecycle } = job;
  if (isStack(step) && lifecycle !== 'sync') return validateStack(installation, step, lifecycle, pace);

  const { state } = installation;
  const wait = !isStack(step) || step.follows.length > 0;
  return withLock(state.store, step.name, { pace, wait }, async (lock) => {
    // Another process may have moved on while we waited, so all is read under the lock.
    await refuseIfDestroying(installation);
    if (step.afterBootstrap && (await state.has('handed-over'))) return 'skipped';
    const inputs = await readInputs(installation, step);
    const missing = missingInputs(step, inputs);
    if (missing.length && job.optional) return 'skipped';
    if (missing.length)
      throw new InstallerError(ExitCode.infrastructure, `another run is changing ${missing.join(', ')}`);
    if (!isStack(step)) return runTask(installation, step, inputs, pace);
    if (await headStart.foundUnchanged(step, inputs)) return 'unchanged';
    return applyStack(installation, step, inputs, { pace, lock, allowReplace });
  });
}

export async function refuseIfDestroying({ state }: Pick<Installation, 'state'>): Promise<void> {
  if (!(await state.has('destroying'))) return;
  throw new InstallerError(ExitCode.other, 'This cluster is partly destroyed.', {
    next: 'Finish with `installer destroy cluster`, then create a new one.',
  });
}

async function runTask(installation: Installation, task: Task, values: Values, pace: Pace): Promise<StepResult> {
  const { state, platform } = installation;
  const inputs = withSecretsHashed(platform, values);
  const record = await state.record(task.name);
  if (!task.always && record?.status === 'done' && isDeepStrictEqual(record.inputs, inputs)) return 'unchanged';
  const given = await withAttempts(installation, task, pace, () => task.run(values, pace));
  const outputs = checkedOutputs(platform, task, given, 'The step');
  await state.saveRecord(task.name, { status: 'done', external: task.external, inputs, outputs });
  return 'done';
}

async function validateStack(
  installation: Installation,
  stack: Stack,
  lifecycle: 'validate' | 'warn',
  pace: Pace,
): Promise<StepResult> {
  try {
    const differences = await differencesOf(installation, stack, await readInputs(installation, stack), pace);
    if (differences.length === 0) return 'validated';
    throw new InstallerError(
      ExitCode.infrastructure,
      listed('it does not match its inputs. An apply would:', differences.map(describeDifference)),
      {
        next: `Repair it with \`installer create cluster --stage ${stack.stage}\`, or go on with --allow-validate-fail ${stack.stage}.`,
      },
    );
  } catch (error) {
    if (lifecycle === 'validate' || pace.signal.aborted) throw error;
    installation.emit({ type: 'message', level: 'warn', step: stack.name, message: messageOf(error) });
    return 'skipped';
  }
}
