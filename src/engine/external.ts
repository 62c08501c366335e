import { ExitCode, InstallerError } from '../errors.js';
import { readIfPresent } from '../files.js';
import { parseJson } from '../json.js';
import type { ClusterState } from '../state/cluster-state.js';
import { outputsSchema } from '../terraform/formats.js';
import type { Platform } from './installation.js';
import { refuseDisagreement } from './stack/apply.js';
import { isStack, type Stack, type Step, type Task, type Values } from './steps.js';
import { checkedOutputs } from './values.js';

/**
 * The platform with the stacks of other people's stages replaced by tasks that take their outputs. With no stacks, such
 * a stage is never applied, planned or destroyed. `files` has the `terraform output -json` files by stage.
 */
export async function withExternalStages(
  platform: Platform,
  state: ClusterState,
  files: Record<string, string[]>,
): Promise<Platform> {
  const stacks = platform.steps.filter(isStack);
  const records = await Promise.all(
    stacks.map(async ({ name, stage }) => ({ stage, record: await state.record(name) })),
  );
  const ours = records.filter(({ record }) => record && !record.external).map(({ stage }) => stage);
  const external = [
    ...Object.keys(files),
    ...records.filter(({ record }) => record?.external).map(({ stage }) => stage),
  ];

  const steps = platform.steps.flatMap((step): Step[] => {
    if (!isStack(step) || !external.includes(step.stage)) return [step];
    return [
      ours.includes(step.stage)
        ? { ...step, prepare: () => refuseHandingAway(step) }
        : standIn(platform, state, step, files[step.stage] ?? []),
    ];
  });
  const isUsedBy = (all: readonly Step[], { outputs }: Step): boolean =>
    all.some((step) => [...step.inputs, ...step.follows].some((name) => outputs.includes(name)));
  // A task goes with the stacks that it served. One that serves none, such as a check, goes with its stage.
  const isNeeded = (task: Task): boolean =>
    isUsedBy(steps, task) || !(isUsedBy(platform.steps, task) || external.includes(task.stage ?? ''));
  return { ...platform, steps: steps.filter((step) => isStack(step) || step.external || isNeeded(step)) };
}

export const isExternal = (step: Step): step is Task => !isStack(step) && step.external === true;

/** The stages whose resources are ours to change and destroy. */
export function ownStages({ steps }: Platform): string[] {
  return [...new Set(steps.filter(isStack).map(({ stage }) => stage))];
}

function standIn(platform: Platform, state: ClusterState, stack: Stack, paths: string[]): Task {
  const { name, stage, description, shapedBy, outputs, afterBootstrap } = stack;
  return {
    ...{ name, stage, description, outputs, afterBootstrap },
    kind: 'task',
    always: true,
    external: true,
    inputs: shapedBy,
    follows: [],
    async run(inputs) {
      const given = await readOutputs(paths, (await state.record(name))?.outputs);
      const checked = checkedOutputs(platform, stack, given, paths.join(' with '));
      refuseDisagreement(stack, checked, inputs);
      return checked;
    },
  };
}

/** A later job need not have the files: what an earlier one recorded stands in for them. */
async function readOutputs(paths: string[], recorded: Values | undefined): Promise<Values> {
  const outputs = { ...recorded };
  for (const path of paths) {
    const content = await readIfPresent(path);
    if (!content && recorded) continue;
    const values = content && parseJson(content, outputsSchema);
    if (!values) {
      throw new InstallerError(
        ExitCode.config,
        `${path} ${content ? 'is not what `terraform output -json` prints, in UTF-8' : 'does not exist'}.`,
        { next: 'Correct the path, or save the output of `terraform output -json` there, as UTF-8.' },
      );
    }
    Object.assign(outputs, values);
  }
  return outputs;
}

async function refuseHandingAway({ stage }: Stack): Promise<never> {
  throw new InstallerError(
    ExitCode.config,
    "we have applied this stage ourselves, so it cannot take someone else's outputs.",
    {
      next: `Leave the outputs out, or first run \`installer destroy cluster --stage ${stage}\`.`,
    },
  );
}
