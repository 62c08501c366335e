import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ExitCode, InstallerError } from '../errors.js';
import { readIfPresent } from '../files.js';
import { toJson } from '../json.js';
import type { Installation, Platform } from './installation.js';
import { tagsFor } from './stack/retag.js';
import { synthesize } from './stack/synthesize.js';
import { isStack, type Stack, type Step } from './steps.js';
import { externalOwner, ownerTag } from './tags.js';
import { isSecret, producerOf, producersOf, readValues } from './values.js';

const title = '# Terraform for ';

/** The tasks that need no stack, and give these stacks an input. An export runs them first. */
export function groundworkFor(platform: Platform, stacks: Stack[]): string[] {
  const needsNoStack = (step: Step): boolean =>
    !isStack(step) && !step.beyondExport && producersOf(platform, step.inputs).every(needsNoStack);
  const inputs = stacks.flatMap((stack) => stack.inputs);
  return producersOf(platform, inputs)
    .filter(needsNoStack)
    .map(({ name }) => name);
}

/** An export may replace an earlier one of the same cluster, and nothing else: the folder may hold that one's states. */
export async function refuseOverwriting({ state }: Installation, out: string): Promise<void> {
  const path = join(out, 'README.md');
  const note = (await readIfPresent(path))?.toString();
  if (note === undefined || note.startsWith(`${title}${(await state.identity())?.infraId}\n`)) return;
  throw new InstallerError(ExitCode.config, `${path} exists, and is not from an export of this cluster.`, {
    next: 'Pass another folder with --out.',
  });
}

async function refuseUnshaped(installation: Installation, stacks: Stack[]): Promise<void> {
  for (const { name, shapedBy } of stacks) {
    const shapes = await readValues(installation, shapedBy);
    const [step] = producersOf(
      installation.platform,
      shapedBy.filter((value) => !(value in shapes)),
    );
    if (!step) continue;
    throw new InstallerError(
      ExitCode.config,
      `The ${name} stack depends on the step ${step.name}, which would make changes, and an export makes none.`,
      { next: `Run \`installer create cluster --stage ${step.stage}\`, and export the other stages with --stage.` },
    );
  }
}

/** Writes each stack as plain Terraform in a folder of its own, with a note on how to apply them. */
export async function exportStacks(installation: Installation, stacks: Stack[], out: string): Promise<void> {
  const { platform, userTags, state } = installation;
  await refuseUnshaped(installation, stacks);
  const sections: string[] = [];
  for (const stack of stacks) {
    const record = await state.record(stack.name);
    if (record && !record.external) {
      const message = 'we have applied this stack, and applying its export as well would duplicate it';
      installation.emit({ type: 'message', level: 'warn', step: stack.name, message });
    }
    const shapes = await readValues(installation, stack.shapedBy);
    const tags = tagsFor(externalOwner, stack, userTags);
    const fromOutside = stack.variables.filter(
      (name) => !isSecret(platform, name) && !stacks.includes(producerOf(platform, name) as Stack),
    );
    const known = await readValues(installation, fromOutside);

    await mkdir(join(out, stack.name), { recursive: true });
    await writeFile(
      join(out, stack.name, 'main.tf.json'),
      toJson(await synthesize(platform, stack, shapes, { tags, keptByInstaller: false })),
    );
    await writeFile(join(out, stack.name, 'terraform.tfvars.json'), toJson(known));
    sections.push(await sectionFor(installation, stack, stacks, Object.keys(known)));
  }
  const { infraId } = await state.requireIdentity();
  await writeFile(
    join(out, 'README.md'),
    [introduction(platform, infraId), ...sections, handBack(stacks)].join('\n\n'),
  );
}

const introduction = ({ exportNeeds }: Platform, infraId: string): string => `${title}${infraId}

Apply the stacks in this order, from this folder, with ${exportNeeds}.
What they create has the tag \`${ownerTag(externalOwner)}\`, so \`installer destroy cluster\` leaves it.
Destroy them yourself afterwards, in reverse order.`;

async function sectionFor(
  installation: Installation,
  stack: Stack,
  exported: Stack[],
  known: string[],
): Promise<string> {
  const { platform } = installation;
  const open = [...stack.inputs, ...stack.follows].filter(
    (name) => !stack.shapedBy.includes(name) && !known.includes(name),
  );
  const setting = (names: string[]): string =>
    `${names.map((name) => `\`${name}\``).join(', ')} in \`${stack.name}/terraform.tfvars.json\``;
  const before: string[] = [];
  const commands: string[] = [];
  for (const producer of producersOf(platform, open)) {
    const variables = open.filter((name) => producer.outputs.includes(name) && stack.variables.includes(name));
    if (exported.includes(producer as Stack)) {
      const filter = variables.map((name) => `${name}: .${name}.value`).join(', ');
      if (filter)
        commands.push(`jq '{${filter}}' ${producer.name}.json > ${stack.name}/${producer.name}.auto.tfvars.json`);
    } else if (isStack(producer)) {
      if (variables.length) before.push(`- Set ${setting(variables)}, from the outputs of the ${producer.name} stack.`);
    } else if (variables.length || producer.stage) {
      before.push(`- ${producer.description}.${variables.length ? ` From that, set ${setting(variables)}.` : ''}`);
      commands.push(...(producer.byHand?.(await readValues(installation, producer.inputs)) ?? []));
    }
  }
  const terraform = `terraform -chdir=${stack.name}`;
  commands.push(`${terraform} init`, `${terraform} apply`, `${terraform} output -json > ${stack.name}.json`);
  return [
    `## ${stack.name}`,
    `${stack.description}.`,
    before.length ? `First:\n\n${before.join('\n')}` : '',
    ['```sh', ...commands, '```'].join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function handBack(stacks: Stack[]): string {
  const files = (stage: string): string =>
    stacks
      .filter((stack) => stack.stage === stage)
      .map(({ name }) => `${name}.json`)
      .join(', ');
  const lines = [...new Set(stacks.map(({ stage }) => stage))].map((stage) => `  ${stage}: [${files(stage)}]`);
  return `## Continue with the installer

Copy the output files into the install directory, name them in \`installer.yaml\`, and run \`installer create cluster\`.

\`\`\`yaml
outputs:
${lines.join('\n')}
\`\`\`
`;
}
