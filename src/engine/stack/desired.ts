import { differingFields } from '../../json.js';
import type { StepRecord } from '../../state/cluster-state.js';
import type { Configuration } from '../../terraform/formats.js';
import type { Installation } from '../installation.js';
import type { Stack, Values } from '../steps.js';
import { withSecretsHashed } from '../values.js';
import { type Tags, tagsFor } from './retag.js';
import { fixedArgumentsOf } from './surprises.js';
import { synthesize, variablesOf } from './synthesize.js';

/** What a stack should be, given its inputs, beside what was recorded when it was last applied. */
export interface Desired {
  configuration: Configuration;
  variables: Values;
  fixedArguments: NonNullable<StepRecord['fixedArguments']>;
  tags: Tags;
  record: StepRecord | undefined;
  /** The fields of its inputs that are not as recorded. */
  changedInputs: string[];
}

export async function tagsOf({ state, userTags }: Installation, stack: Stack): Promise<Tags> {
  const { infraId } = await state.requireIdentity();
  return { wanted: tagsFor(infraId, stack, userTags), earlier: (await state.record(stack.name))?.tags ?? [] };
}

export async function desiredOf(installation: Installation, stack: Stack, inputs: Values): Promise<Desired> {
  const { platform, state, pacing } = installation;
  const tags = await tagsOf(installation, stack);
  const tagging = { tags: tags.wanted, keptByInstaller: true };
  const configuration = await synthesize(platform, stack, inputs, tagging, pacing.timeoutMs);
  const variables = variablesOf(stack, inputs);
  const fixedArguments = fixedArgumentsOf(platform, configuration, variables, tags.wanted);
  const record = await state.record(stack.name);
  const changedInputs = record?.inputs ? differingFields(record.inputs, withSecretsHashed(platform, inputs)) : [];
  return { configuration, variables, fixedArguments, tags, record, changedInputs };
}
