import { createInterface } from 'node:readline/promises';
import { ExitCode, InstallerError } from '../errors.js';
import type { Invocation } from './invocation.js';

/** Asks on a terminal. A script goes ahead, unless a mistyped `--infra-id` could name someone else's cluster. */
export async function confirm({ options, signal }: Invocation, question: string): Promise<void> {
  if (options.yes) return;
  if (!process.stdin.isTTY) {
    if (options.infraId)
      throw new InstallerError(ExitCode.other, 'Without a terminal to ask on, --infra-id needs --yes.');
    return;
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal
    .question(`${question} [y/N] `, { signal })
    .catch(() => '')
    .finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new InstallerError(ExitCode.other, 'Nothing was destroyed.');
}
