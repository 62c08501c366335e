import { asActivity } from './activity.js';
import { handedOverDifferences } from './handed-over.js';
import type { Installation } from './installation.js';
import { type Difference, differencesOf } from './stack/differences.js';
import { readState } from './stack/states.js';
import { resourcesOf, synthesize } from './stack/synthesize.js';
import type { Stack, Values } from './steps.js';
import { missingInputs, readInputs } from './values.js';

export interface StackPlan {
  stack: string;
  stage: string;
  /** `synthesized` when Terraform could not plan, for want of the inputs in `placeholders`. */
  basis: 'terraform' | 'synthesized' | 'handed-over' | 'removed';
  placeholders: string[];
  changes: Difference[];
}

/** What applying these stacks would do. Changes nothing. */
export async function planStacks(
  installation: Installation,
  stacks: Stack[],
  { bootstrapped }: { bootstrapped: boolean },
): Promise<StackPlan[]> {
  const shapes = await installation.platform.preview();
  return Promise.all(stacks.map((stack) => planStack(installation, stack, shapes, bootstrapped)));
}

async function planStack(
  installation: Installation,
  stack: Stack,
  shapes: Values,
  bootstrapped: boolean,
): Promise<StackPlan> {
  const plan = { stack: stack.name, stage: stack.stage, placeholders: [] };
  if (bootstrapped && stack.afterBootstrap) {
    const changes = stack.afterBootstrap === 'handed-over' ? await handedOverDifferences(installation, stack) : [];
    return { ...plan, basis: stack.afterBootstrap, changes };
  }

  const recorded = await readInputs(installation, stack);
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
