import { ExitCode, InstallerError, listed } from '../errors.js';
import { isExternal, ownStages } from './external.js';
import type { Installation } from './installation.js';
import { isStack, type Stage, type Step, type Task, type Values } from './steps.js';
import { producersOf } from './values.js';

export type Lifecycle = 'sync' | 'validate' | 'warn' | 'ignore';
export type Lifecycles = Record<string, Lifecycle>;

/** The selected stages are synced and what they need is validated, unless an override says otherwise. */
export function lifecyclesFor(
  stages: readonly Stage[],
  selected: readonly string[],
  overrides: Lifecycles,
): Lifecycles {
  const isSelected = (name: string): boolean => selected.length === 0 || selected.includes(name);
  const synced = stages.filter(({ name }) => (overrides[name] ?? (isSelected(name) && 'sync')) === 'sync');
  const needed = synced.flatMap(({ needs }) => needs);
  const byDefault = (name: string): Lifecycle =>
    isSelected(name) ? 'sync' : needed.includes(name) ? 'validate' : 'ignore';
  return Object.fromEntries(stages.map(({ name }) => [name, overrides[name] ?? byDefault(name)]));
}

export interface Request {
  lifecycles: Lifecycles;
  /** Steps to run besides those of the synced stages. */
  targets?: string[];
  /** Stages that the user has told us not to change. Not even their steps that follow others may run. */
  frozen?: string[];
  /** The cluster no longer needs its bootstrap machine, and owns its machines and pools. */
  bootstrapped?: boolean;
}

export interface Job {
  step: Step;
  lifecycle: Exclude<Lifecycle, 'ignore'>;
  /** Runs only if its inputs turn out to exist. */
  optional: boolean;
  after: Step[];
}

/** Decides which steps a command runs and in what order, or says at once which prerequisite is missing. */
export async function schedule(installation: Installation, request: Request): Promise<Job[]> {
  const { platform, state, emit } = installation;
  const { lifecycles, targets = [], frozen = [], bootstrapped } = request;
  const records = new Map(
    await Promise.all(platform.steps.map(async (step) => [step, await state.record(step.name)] as const)),
  );
  const isDone = (step: Step): boolean => records.get(step)?.status === 'done';
  const live = platform.steps.filter((step) => !(bootstrapped && step.afterBootstrap));

  const jobs = new Map<Step, Omit<Job, 'step' | 'after'>>();
  const missing = new Set<string | undefined>();
  for (const step of live) {
    const lifecycle = targets.includes(step.name) ? 'sync' : (lifecycles[step.stage ?? ''] ?? 'ignore');
    if (lifecycle === 'sync' || (isExternal(step) && lifecycle !== 'ignore'))
      jobs.set(step, { lifecycle: 'sync', optional: false });
    else if (lifecycle === 'ignore' || !isStack(step)) continue;
    else if (isDone(step)) jobs.set(step, { lifecycle, optional: false });
    else if (lifecycle === 'validate') missing.add(step.stage);
    else emit({ type: 'message', level: 'warn', step: step.name, message: 'has not been applied' });
  }

  const ours = ownStages(platform);
  // A Map's iteration reaches what is added on the way.
  for (const step of jobs.keys()) {
    for (const producer of producersOf(platform, step.inputs)) {
      if (jobs.has(producer)) continue;
      if (!live.includes(producer)) continue;
      // One of our stages that is not synced must not change, so not even its tasks are made up for.
      if (ours.includes(producer.stage ?? '')) {
        if (!isDone(producer)) missing.add(producer.stage);
      } else if (isAlways(producer) || !isDone(producer)) jobs.set(producer, { lifecycle: 'sync', optional: false });
    }
  }
  if (missing.size) throw missingStages(platform.stages.filter(({ name }) => missing.has(name)));

  const synced = [...jobs].filter(([, { lifecycle }]) => lifecycle === 'sync').map(([step]) => step);
  for (const [step, record] of records)
    if (!isStack(step) && !jobs.has(step) && record?.outputs) refuseOutdated(step, record.outputs, synced);

  for (const step of live) {
    const isStirred = producersOf(platform, step.follows).some((producer) => jobs.has(producer));
    if (isStirred && !jobs.has(step) && !frozen.includes(step.stage ?? ''))
      jobs.set(step, { lifecycle: 'sync', optional: true });
  }

  const planned = platform.steps.flatMap((step) => {
    const job = jobs.get(step);
    return job ? [{ step, ...job }] : [];
  });
  return planned.map((job) => ({ ...job, after: predecessors(installation, job, planned) }));
}

const isAlways = (step: Step): boolean => !isStack(step) && step.always === true;

/** The producers of a job's inputs, and the checks on other people's outputs and on the stages that its own needs. */
function predecessors({ platform }: Installation, job: Omit<Job, 'after'>, jobs: Omit<Job, 'after'>[]): Step[] {
  const producers = producersOf(platform, [...job.step.inputs, ...job.step.follows]);
  const needs = platform.stages.find(({ name }) => name === job.step.stage)?.needs ?? [];
  const isGate = ({ step, lifecycle }: Omit<Job, 'after'>): boolean =>
    job.lifecycle === 'sync' &&
    // Every stack waits for other people's outputs, so those can wait for no stack.
    !isExternal(job.step) &&
    (isExternal(step) ? isStack(job.step) : lifecycle !== 'sync' && needs.includes(step.stage ?? ''));
  return jobs.filter((other) => producers.includes(other.step) || isGate(other)).map(({ step }) => step);
}

/** Built from the old value, a stack would be unchanged, and the command would seem to have done what was asked. */
function refuseOutdated(task: Task, outputs: Values, synced: Step[]): void {
  const reasons = task.outdated?.(outputs) ?? {};
  const reason = synced.flatMap(({ inputs }) => inputs.flatMap((name) => reasons[name] ?? []))[0];
  if (!reason) return;
  throw new InstallerError(ExitCode.infrastructure, `Stage ${task.stage} is out of date: ${reason}.`, {
    next: `Run \`installer create cluster --stage ${task.stage}\`, and then this command again.`,
  });
}

function missingStages(stages: Stage[]): InstallerError {
  const names = stages.map(({ name }) => name);
  return new InstallerError(
    ExitCode.infrastructure,
    listed('These stages are needed and have not been applied:', names),
    {
      next: `Run \`installer create cluster ${names.map((name) => `--stage ${name}`).join(' ')}\`.`,
    },
  );
}
