import input from '@inquirer/input';
import select from '@inquirer/select';
import type { Question } from '../../../stages/driver.js';
import { ExitCode, InstallerError, messageOf } from '../../errors.js';
import { valueFor } from './questions.js';

const looksSecret = /[{"]|-----|^(ssh|ecdsa|sk)-\S+ /;

/** Asks on the terminal until the answer is good. With `choices`, it is one of those. */
export async function ask(
  flag: string,
  question: Question,
  choices: string[] | undefined,
  signal: AbortSignal,
): Promise<string> {
  const { label: message, isFile } = question;
  const context = { output: process.stderr, signal };
  const validate = (answer: string): Promise<true | string> =>
    valueFor(flag, question, answer).then(
      () => true,
      (error) => messageOf(error).replace(`${flag}: `, ''),
    );
  const transformer = (typed: string): string => (isFile && looksSecret.test(typed) ? '(hidden: give a path)' : typed);
  try {
    if (!choices) return await valueFor(flag, question, await input({ message, validate, transformer }, context));
    return await select<string>({ message, choices, pageSize: 12 }, context);
  } catch (error) {
    // A prompt reads Ctrl-C as a key, so no signal arrives.
    if (error instanceof Error && error.name === 'ExitPromptError')
      throw new InstallerError(ExitCode.interrupted, 'Interrupted. Nothing was written.');
    throw error;
  }
}
