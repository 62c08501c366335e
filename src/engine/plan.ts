import { allOrEveryError } from '../errors.js';
import { silently } from '../wait.js';
import { asActivity } from './activity.js';
import { isExternal } from './external.js';
import { handedOverDifferences } from './handed-over.js';
import type { Installation } from './installation.js';
import { inStep } from './run.js';
import { type Difference, differencesOf } from './stack/differences.js';
import { readState } from './stack/states.js';
import { resourcesOf, synthesize } from './stack/synthesize.js';
import { isStack, type Stack, type Step, type Values } from './steps.js';
import { missingInputs, readInputs } from './values.js';

export interface StackPlan {
  stack: string;
  stage: string;
  /** `synthesized` when Terraform could not plan, for want of the inputs in `placeholders`. */
  basis: 'terraform' | 'synthesized' | 'handed-over' | 'removed' | 'external';
  placeholders: string[];
  changes: Difference[];
}

/** What applying these stages would do. Changes nothing. */
export async function planStacks(
  installation: Installation,
  stages: string[],
  { bootstrapped }: { bootstrapped: boolean },
): Promise<StackPlan[]> {
  const { platform } = installation;
  const shapes = await platform.preview();
  const given = await givenOutputs(installation, shapes);
  const plans = platform.steps.flatMap((step): (StackPlan | Promise<StackPlan>)[] => {
    const { name: stack, stage = '' } = step;
    if (!stages.includes(stage)) return [];
    if (isStack(step)) return [planStack(installation, step, { shapes, given, bootstrapped }).catch(failIn(step))];
    return isExternal(step) ? [{ stack, stage, basis: 'external', placeholders: [], changes: [] }] : [];
  });
  return allOrEveryError(plans);
}

const failIn =
  (step: Step) =>
  (error: unknown): never => {
    throw inStep(step, error);
  };

/** Other people's outputs as their files have them now: checked against the manifests, and not recorded. */
async function givenOutputs({ platform, state, pacing }: Installation, shapes: Values): Promise<Values> {
  if (!(await state.identity())) return {};
  const pace = silently(pacing);
  const outputs = platform.steps.filter(isExternal).map((task) => task.run(shapes, pace).catch(failIn(task)));
  return Object.assign({}, ...(await allOrEveryError(outputs)));
}

async function planStack(
  installation: Installation,
  stack: Stack,
  { shapes, given, bootstrapped }: { shapes: Values; given: Values; bootstrapped: boolean },
): Promise<StackPlan> {
  const plan = { stack: stack.name, stage: stack.stage, placeholders: [] };
  if (bootstrapped && stack.afterBootstrap) {
    const changes = stack.afterBootstrap === 'handed-over' ? await handedOverDifferences(installation, stack) : [];
    return { ...plan, basis: stack.afterBootstrap, changes };
  }

  const recorded = { ...(await readInputs(installation, stack)), ...given };
  const inputs = { ...recorded, ...shapes };
  const needed = [...stack.shapedBy, ...stack.variables];
  if (missingInputs(stack, recorded).some((name) => needed.includes(name))) {
    const placeholders = needed.filter((name) => !(name in recorded));
    return {
      ...plan,
      basis: 'synthesized',
      placeholders,
      changes: await additionsOf(installation, stack, inputs, placeholders),
    };
  }

  let changes: Difference[] = [];
  await asActivity(installation, stack, async (pace) => {
    changes = await differencesOf(installation, stack, inputs, pace);
    return 'done';
  });
  return { ...plan, basis: 'terraform', changes };
}

async function additionsOf(
  installation: Installation,
  stack: Stack,
  inputs: Values,
  placeholders: string[],
): Promise<Difference[]> {
  const configuration = await synthesize(installation.platform, stack, inputs, { tags: [], keptByInstaller: true });
  const { entries } = await readState(installation, stack);
  return resourcesOf(configuration)
    .filter(({ address }) => !entries.some((entry) => entry.address.replace(/\[.*/, '') === address))
    .map(({ address, body }) => ({
      action: 'add',
      address: body.for_each ? `${address}[*]` : address,
      details: placeholders
        .filter((name) => JSON.stringify(body).includes(`\${var.${name}}`))
        .map((name) => `<${name}>`),
    }));
}
