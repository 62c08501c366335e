import { planStacks, type StackPlan } from '../../engine/plan.js';
import { refuseIfDestroying } from '../../engine/run.js';
import { lifecyclesFor } from '../../engine/schedule.js';
import { describeDifference } from '../../engine/stack/differences.js';
import { ExitCode } from '../../errors.js';
import type { Invocation } from '../invocation.js';
import { isPastBootstrap } from '../past-bootstrap.js';
import { openSite } from '../site.js';
import { lifecycleOverrides, selectedStages } from '../stage-flags.js';

export async function plan(invocation: Invocation): Promise<void> {
  const { options, reporter } = invocation;
  const selected = selectedStages(options);
  const site = await openSite(invocation, 'preview');
  site.driver.refuseUnsupported?.(site.config);
  await refuseIfDestroying(site);
  if (await site.state.identity()) await site.platform.checkAccess();
  const lifecycles = lifecyclesFor(site.platform.stages, [], lifecycleOverrides(options, site.settings));
  const stages = selected.length ? selected : Object.keys(lifecycles).filter((stage) => lifecycles[stage] !== 'ignore');

  const plans = await planStacks(site, stages, { bootstrapped: await isPastBootstrap(site) });
  const changes = plans.flatMap(({ changes }) => changes);
  const counts = [...new Set(changes.map(({ action }) => action))].map(
    (action) => `${changes.filter((change) => change.action === action).length} to ${action}`,
  );
  reporter.result({ changes: changes.length, stacks: plans }, [
    ...plans.flatMap(linesOf),
    changes.length ? `Plan: ${counts.join(', ')}.` : 'No changes.',
  ]);
  if (changes.length) process.exitCode = ExitCode.changes;
}

function linesOf({ stack, stage, basis, placeholders, changes }: StackPlan): string[] {
  const remark = {
    terraform: changes.length ? '' : 'no changes',
    synthesized: `as synthesized, with placeholders for ${placeholders.map((name) => `<${name}>`).join(', ')}`,
    'handed-over': 'handed over to the cluster',
    removed: 'removed after bootstrap',
    external: 'made by someone else',
  }[basis];
  return [
    `${stack} (stage ${stage}): ${remark}`.trimEnd(),
    ...changes.map((change) => `  ${describeDifference(change)}`),
  ];
}
