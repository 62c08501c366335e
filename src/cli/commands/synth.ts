import { resolve } from 'node:path';
import { exportStacks, groundworkFor, refuseOverwriting } from '../../engine/export.js';
import { isExternal } from '../../engine/external.js';
import { isStack, type Stack } from '../../engine/steps.js';
import { producersOf } from '../../engine/values.js';
import type { Invocation } from '../invocation.js';
import { selectedStages } from '../stage-flags.js';
import { build, openForBuilding } from './create.js';

export async function synth(invocation: Invocation): Promise<void> {
  const selected = selectedStages(invocation.options);
  const out = resolve(invocation.options.out ?? '');
  const site = await openForBuilding(invocation);
  const stacks = site.ownPlatform.steps
    .filter(isStack)
    .filter(({ stage }) => selected.length === 0 || selected.includes(stage));
  if (stacks.length === 0)
    return invocation.reporter.summarize(`Nothing to export: no stack is in ${selected.join(', ')}.`);
  const exporting = { ...site, platform: site.ownPlatform };
  await refuseOverwriting(site, out);
  // The names in the stacks come from the manifests.
  await build(exporting, invocation, {
    lifecycles: {},
    targets: ['manifests', ...groundworkFor(site.ownPlatform, stacks)],
  });
  // What other teams have made already goes into the variables.
  const given = producersOf(
    site.ownPlatform,
    stacks.flatMap(({ variables }) => variables),
  )
    .filter((producer) => !stacks.includes(producer as Stack))
    .map(({ name }) => name);
  const targets = site.platform.steps
    .filter((step) => isExternal(step) && given.includes(step.name))
    .map(({ name }) => name);
  if (targets.length) await build(site, invocation, { lifecycles: {}, targets });
  await exportStacks(exporting, stacks, out);
  invocation.reporter.summarize(
    `Wrote ${stacks.map(({ name }) => name).join(', ')} to ${out}. Its README.md says how to apply them.`,
  );
}
