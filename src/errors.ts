/** The exit codes of openshift-install, plus 2 for a plan that found changes. */
export const ExitCode = {
  done: 0,
  other: 1,
  changes: 2,
  config: 3,
  infrastructure: 4,
  bootstrap: 5,
  install: 6,
  operators: 7,
  interrupted: 8,
} as const;
export type ExitCode = (typeof ExitCode)[keyof typeof ExitCode];

/** A failure that we can explain: the message names the cause, and `next` what to do about it. */
export class InstallerError extends Error {
  readonly next: string | undefined;

  constructor(
    readonly exitCode: ExitCode,
    message: string,
    options: { next?: string; cause?: unknown } = {},
  ) {
    super(message, { cause: options.cause });
    this.next = options.next;
  }
}

/** A program that we ran has failed. Only its own words tell whether that may pass. */
export class ProgramError extends InstallerError {
  constructor(
    readonly causes: string[],
    exitCode: ExitCode = ExitCode.infrastructure,
  ) {
    super(exitCode, causes.join('\n'));
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A heading over an indented list, for errors that report several things at once. */
export function listed(heading: string, items: readonly string[]): string {
  return [heading, ...items.map((item) => `  - ${item.replaceAll('\n', '\n    ')}`)].join('\n');
}

/** Several failures as one, with the exit code and the advice of the first. */
export function together([first, ...rest]: [unknown, ...unknown[]]): unknown {
  if (rest.length === 0 || !(first instanceof InstallerError)) return first;
  const message = [first, ...rest].map(messageOf).join('\n');
  return new InstallerError(first.exitCode, message, { next: first.next, cause: first.cause });
}

/** Like `Promise.all`, but it waits for all and reports every failure. */
export async function allOrEveryError<T extends readonly unknown[] | []>(
  promises: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  const results = await Promise.allSettled<unknown>([...promises]);
  const [first, ...rest] = results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
  if (first) throw together([first, ...rest]);
  return Promise.all(promises);
}
