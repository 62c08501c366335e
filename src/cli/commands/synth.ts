import { resolve } from 'node:path';
import { exportStacks, groundworkFor } from '../../engine/export.js';
import { isStack } from '../../engine/steps.js';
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
  const exporting = { ...site, platform: site.ownPlatform };
  // The names in the stacks come from the manifests.
  await build(exporting, invocation, {
    lifecycles: {},
    targets: ['manifests', ...groundworkFor(site.ownPlatform, stacks)],
  });
  await exportStacks(exporting, stacks, out);
  invocation.reporter.summarize(
    `Wrote ${stacks.map(({ name }) => name).join(', ')} to ${out}. Its README.md says how to apply them.`,
  );
}
