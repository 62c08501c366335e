import { asActivity } from '../engine/activity.js';
import { Look } from '../engine/look.js';
import { kindsOf } from '../engine/stack/states.js';
import { isStack, type Step } from '../engine/steps.js';
import { ExitCode, InstallerError, listed } from '../errors.js';
import { checkAccount } from '../ibm/account.js';
import type { Subject } from '../ibm/preflight/check.js';
import { accountProblems, checkNames } from '../ibm/preflight/index.js';
import { nameProblems, userDataProblems } from '../ibm/preflight/limits.js';
import { describeExpiry, earlyExpiry, isRenewable } from '../openshift/renewal.js';
import type { Problem } from '../preflight.js';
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
  const { assets } = site;
  const skipped = (options.skipCheck ?? []).map((name) => oneOf('--skip-check', 'a check', name, checkNames));
  const runs = (name: string): boolean => intent.steps.some((step) => step.name === name);
  const warnings: string[] = [];

  await asActivity(site, { name: 'preflight' }, async () => {
    const subject = await subjectOf(site, intent);
    const hasWork = intent.thorough || subject.planned.length > 0;
    const inAccount = async (): Promise<Problem[]> => {
      const cloud = await site.ibm();
      await checkAccount(cloud, subject.facts?.dns.instanceCrn);
      return hasWork ? accountProblems(cloud, subject, skipped) : [];
    };
    const results = await Promise.allSettled([
      inAccount(),
      hasWork ? assetProblems(site, subject) : [],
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

async function assetProblems({ assets, config }: Site, subject: Subject): Promise<Problem[]> {
  const ignition = await assets.peekIgnition();
  const problems = [...nameProblems(subject), ...userDataProblems(config, ignition?.get('master.ign'))];
  const expiry =
    ignition && subject.planned.includes('cluster') && !isRenewable(ignition) && (await earlyExpiry(ignition));
  if (!expiry) return problems;
  return [...problems, { level: 'warning', message: `${describeExpiry(expiry)}. No machine will be given it.` }];
}

function refuse(errors: unknown[], refusals: string[]): void {
  if (errors.length === 1 && refusals.length === 0) throw errors[0];
  const lines = errors.map((error) => {
    if (!(error instanceof InstallerError)) throw error;
    return [error.message, error.next].filter(Boolean).join('\n');
  });
  if (lines.length + refusals.length === 0) return;
  throw new InstallerError(ExitCode.config, listed('Preflight failed:', [...lines, ...refusals]), {
    next: 'Correct these, and run the same command again.',
  });
}

/** A stack that has begun has passed preflight, and would now find its own resources in the way. */
async function subjectOf(site: Site, { synced }: Intent): Promise<Subject> {
  const { state, assets, config, platform } = site;
  const stacks = synced.filter(isStack).map(({ name }) => name);
  const records = await Promise.all(stacks.map((name) => state.record(name)));
  const applying = stacks.filter((_, index) => !records[index]);
  const [identity, manifests] = await Promise.all([state.identity(), assets.peekManifests()]);
  return {
    config,
    facts: manifests && (await assets.factsIn(manifests)),
    applying,
    planned: identity ? applying : platform.steps.filter(isStack).map(({ name }) => name),
    ownRecords: async () => (identity ? ownRecords(site) : []),
  };
}

async function ownRecords(site: Site): Promise<string[]> {
  const kinds = (await kindsOf(site)).filter(({ type }) => type.endsWith('_record'));
  const found = await Promise.all(kinds.map(async (kind) => (await kind.find?.(new Look())) ?? []));
  return found.flat().flatMap(({ verdict, name }) => (verdict === 'kept' ? [] : [name]));
}
