import { ExitCode, InstallerError } from './errors.js';

/** What a command is about to build. */
export interface Work {
  /** The stacks that it applies for the first time. They need access and quota. */
  applying: readonly string[];
  /** The stacks that the config must suit: all of them while it can still be changed, and later those above. */
  planned: readonly string[];
}

/** Only what is certain is a refusal. */
export interface Problem {
  level: 'refusal' | 'warning';
  message: string;
}

export const refusal = (setting: string, problem: string): Problem => ({
  level: 'refusal',
  message: `${setting}: ${problem}`,
});
export const warning = (setting: string, problem: string): Problem => ({
  ...refusal(setting, problem),
  level: 'warning',
});

/** A look-up that finds the config wrong is a refusal. One that gets no answer is a warning. */
export function problemFrom(check: string, error: unknown): Problem {
  if (!(error instanceof InstallerError)) throw error;
  if (error.exitCode !== ExitCode.config) return warning(`Could not check ${check}`, error.message);
  return { level: 'refusal', message: [error.message, error.next].filter(Boolean).join('\n') };
}

/** Runs the checks side by side. One that cannot be made gives a warning. */
export async function runChecks<Context>(
  checks: Record<string, (context: Context) => Promise<Problem[]>>,
  context: Context,
  skipped: readonly string[],
): Promise<Problem[]> {
  const results = await Promise.all(
    Object.entries(checks)
      .filter(([check]) => !skipped.includes(check))
      .map(([check, run]) => run(context).catch((error) => problemFrom(check, error))),
  );
  // A look-up that several checks share fails them all in the same words.
  return [...new Map(results.flat().map((problem) => [problem.message, problem])).values()];
}

export const includesAny = (stacks: readonly string[], ...names: string[]): boolean =>
  names.some((name) => stacks.includes(name));
