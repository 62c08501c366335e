import { allOrEveryError, ExitCode, InstallerError, listed } from '../../errors.js';
import type { Lock } from '../../state/locks.js';
import type { StateEntry } from '../../terraform/formats.js';
import type { Root } from '../../terraform/root.js';
import type { Pace } from '../../wait.js';
import type { StepResult } from '../events.js';
import type { Installation } from '../installation.js';
import type { Stack, Values } from '../steps.js';
import { checkedOutputs, withSecretsHashed } from '../values.js';
import { atOnce, onceSettled, planWithAdoption, sight } from './adoption.js';
import { withAttempts } from './attempts.js';
import { type Desired, desiredOf } from './desired.js';
import { discardReplaced } from './discard.js';
import { withRoot } from './open.js';
import { retag } from './retag.js';
import { kindsOf, readState } from './states.js';
import { ignoredChanges, refuseSurprises } from './surprises.js';
import { removeTwins } from './twins.js';

export interface ApplyOptions {
  pace: Pace;
  lock: Lock;
  allowReplace?: boolean | undefined;
}

/** Brings a stack in line with its inputs, and returns once every resource is ready and tagged. */
export async function applyStack(
  installation: Installation,
  stack: Stack,
  inputs: Values,
  options: ApplyOptions,
): Promise<StepResult> {
  const { state, platform } = installation;
  const { pace, lock } = options;
  const [desired] = await allOrEveryError([desiredOf(installation, stack, inputs), stack.prepare?.(inputs, pace)]);
  const applied = await withRoot(installation, stack, { ...desired, pace, lock }, (root) =>
    withAttempts(
      installation,
      stack,
      pace,
      () => applyOnce(installation, stack, desired, root, options),
      () => changedAnyway(installation, stack, root),
    ),
  );

  const { entries, outputs: given } = await readState(installation, stack);
  if (applied || desired.record?.status !== 'done') await removeTwins(installation, stack, entries, pace);
  if (applied) await awaitReadiness(installation, entries, pace);
  const retagged = await retag(installation, stack, entries, desired.tags, pace);
  const outputs = checkedOutputs(platform, stack, given, 'Its state');
  refuseDisagreement(stack, outputs, inputs);
  await state.saveRecord(stack.name, {
    status: 'done',
    inputs: withSecretsHashed(platform, inputs),
    outputs,
    fixedArguments: desired.fixedArguments,
    tags: desired.tags.wanted,
  });
  return applied || retagged ? 'applied' : 'unchanged';
}

async function applyOnce(
  installation: Installation,
  stack: Stack,
  desired: Desired,
  root: Root,
  { pace, allowReplace = false }: ApplyOptions,
): Promise<boolean> {
  const { state, platform, emit } = installation;
  const { fixedArguments, tags } = desired;
  const record = await state.record(stack.name);
  const earlier = record?.fixedArguments ?? {};
  const kinds = await kindsOf(installation);
  const planReplacing = async (replace: string[]) =>
    planWithAdoption(root, kinds, (await readState(installation, stack)).entries, { look: onceSettled(pace), replace });

  let plan = await planReplacing([]);
  const ignored = ignoredChanges(earlier, fixedArguments, plan);
  refuseSurprises(platform, plan, ignored, allowReplace, desired.changedInputs);
  if (ignored.length) plan = await planReplacing(ignored.map(({ address }) => address));
  if (!plan.needsApply) return false;

  await state.saveRecord(stack.name, {
    ...record,
    status: 'started',
    // Until a resource has been replaced for a change, the next run must still see that change.
    fixedArguments: {
      ...fixedArguments,
      ...Object.fromEntries(ignored.map(({ address }) => [address, earlier[address] ?? {}])),
    },
    tags: [...new Set([...tags.earlier, ...tags.wanted])],
  });
  const discarded = await discardReplaced(installation, stack, root, plan, pace);
  if (discarded.length) {
    plan = await planReplacing(ignored.map(({ address }) => address).filter((each) => !discarded.includes(each)));
  }
  await root.apply();
  // What a stack has just prepared for itself is no news.
  const action = stack.prepare ? 'created' : 'adopted';
  for (const resource of plan.imports.keys()) emit({ type: 'resource', step: stack.name, action, resource });
  return true;
}

/** The addresses whose resources the cloud has made or deleted, or soon will, although the state says otherwise. */
async function changedAnyway(installation: Installation, stack: Stack, root: Root): Promise<string[]> {
  const { entries } = await readState(installation, stack);
  const { imports, gone, underWay } = await planWithAdoption(root, await kindsOf(installation), entries, {
    look: atOnce,
  });
  return [...imports.keys(), ...gone, ...underWay];
}

/** The provider takes several kinds for created when they have failed, or are still pending. */
async function awaitReadiness(installation: Installation, entries: StateEntry[], pace: Pace): Promise<void> {
  const sightings = await sight(await kindsOf(installation), entries, onceSettled(pace));
  const problems = sightings
    .filter(({ resource }) => resource?.health !== 'ready')
    .map(({ entry, resource }) =>
      resource
        ? `${entry.address} (${resource.name}) is ${resource.status ?? resource.health}`
        : `${entry.address} is gone`,
    );
  if (problems.length === 0) return;
  throw new InstallerError(ExitCode.infrastructure, listed('the cloud could not make:', problems), {
    next: 'Run the same command again. It replaces what failed and keeps the rest.',
  });
}

export function refuseDisagreement(stack: Stack, outputs: Values, inputs: Values): void {
  const problems = stack.verify?.(outputs, inputs) ?? [];
  if (problems.length === 0) return;
  throw new InstallerError(
    ExitCode.config,
    listed(`The outputs of ${stack.name} disagree with the manifests:`, problems),
    {
      next: 'The cluster finds its resources by the names in its manifests. Give the resources those names.',
    },
  );
}
