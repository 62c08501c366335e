import { asActivity } from '../engine/activity.js';
import { isStack, type Step } from '../engine/steps.js';
import { ExitCode, InstallerError, listed } from '../errors.js';
import { describeExpiry, earlyExpiry, isRenewable } from '../openshift/renewal.js';
import type { Problem, Work } from '../preflight.js';
import type { Options } from './options.js';
import type { Site } from './site.js';
import { oneOf } from './stage-flags.js';

export interface Intent {
  /** The steps that the command runs. */
  steps: readonly Step[];
  /** Those among them that it applies, rather than validates. */
  synced: readonly Step[];
  /** Look at the account even if there is nothing to create. */
  thorough?: boolean;
}

/** Finds all that would stop these steps, reports it together, and returns the warnings. */
export async function preflight(site: Site, options: Options, intent: Intent): Promise<string[]> {
  const { assets, binding } = site;
  const { checkNames } = binding;
  const skipped = (options.skipCheck ?? []).map((name) => oneOf('--skip-check', 'a check', name, checkNames));
  const runs = (name: string): boolean => intent.steps.some((step) => step.name === name);
  const warnings: string[] = [];

  await asActivity(site, { name: 'preflight' }, async () => {
    // Manifests that cannot be used fail here, and not once for each check.
    const [work] = await Promise.all([workOf(site, intent), assets.peekFacts()]);
    const hasWork = intent.thorough || work.planned.length > 0;
    const results = await Promise.allSettled([
      binding.accountProblems(site, work, hasWork ? skipped : checkNames),
      hasWork ? assetProblems(site, work) : [],
      (runs('ignition') || !(await site.state.identity()) ? assets.checkProgram() : Promise.resolve()).then(() => []),
      (intent.steps.some(isStack) ? site.terraform() : Promise.resolve()).then(() => []),
    ]);
    site.pacing.signal.throwIfAborted();

    const problems = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
    const messages = (wanted: Problem['level']) =>
      problems.filter(({ level }) => level === wanted).map((p) => p.message);
    warnings.push(...messages('warning'));
    for (const message of warnings) site.emit({ type: 'message', level: 'warn', step: 'preflight', message });
    refuse(
      results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : [])),
      messages('refusal'),
    );
    return hasWork ? 'done' : 'unchanged';
  });
  return warnings;
}

async function assetProblems({ assets, binding }: Site, { planned }: Work): Promise<Problem[]> {
  const ignition = await assets.peekIgnition();
  const problems = (await binding.assetProblems?.()) ?? [];
  const expiry = ignition && planned.includes('cluster') && !isRenewable(ignition) && (await earlyExpiry(ignition));
  if (!expiry) return problems;
  return [...problems, { level: 'warning', message: `${describeExpiry(expiry)}. No machine will be given it.` }];
}

function refuse(errors: unknown[], refusals: string[]): void {
  if (errors.length === 1 && refusals.length === 0) throw errors[0];
  const lines = errors.map((error) => {
    if (!(error instanceof InstallerError)) throw error;
    return [error.message, error.next].filter(Boolean).join('\n');
  });
  // A missing secret stops both the checks and Terraform's environment, in the same words.
  const distinct = [...new Set([...lines, ...refusals])];
  if (distinct.length === 0) return;
  throw new InstallerError(ExitCode.config, listed('Preflight failed:', distinct), {
    next: 'Correct these, and run the same command again.',
  });
}

/** A stack that has begun has passed preflight, and would now find its own resources in the way. */
async function workOf({ state, platform }: Site, { synced }: Intent): Promise<Work> {
  const stacks = synced.filter(isStack).map(({ name }) => name);
  const records = await Promise.all(stacks.map((name) => state.record(name)));
  const applying = stacks.filter((_, index) => !records[index]);
  const all = platform.steps.filter(isStack).map(({ name }) => name);
  return { applying, planned: (await state.identity()) ? applying : all };
}
