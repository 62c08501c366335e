import input from '@inquirer/input';
import select from '@inquirer/select';
import { ExitCode, InstallerError, messageOf } from '../../errors.js';
import type { IbmCloud } from '../../ibm/cloud.js';
import { type Question, valueFor } from './questions.js';

const looksSecret = /[{"]|-----|^(ssh|ecdsa|sk)-\S+ /;

/** Asks on the terminal until the answer is good. */
export async function ask(question: Question, account: () => Promise<IbmCloud>, signal: AbortSignal): Promise<string> {
  const { flag, label: message, offer, isFile } = question;
  const context = { output: process.stderr, signal };
  const validate = (answer: string): Promise<true | string> =>
    valueFor(question, answer).then(
      () => true,
      (error) => messageOf(error).replace(`${flag}: `, ''),
    );
  const transformer = (typed: string): string => (isFile && looksSecret.test(typed) ? '(hidden: give a path)' : typed);
  try {
    if (!offer) return await valueFor(question, await input({ message, validate, transformer }, context));
    const choices = [...new Set(await offer.list(await account()))].sort();
    if (choices.length === 0) throw new InstallerError(ExitCode.config, offer.ifNone);
    return await select<string>({ message, choices, pageSize: 12 }, context);
  } catch (error) {
    // A prompt reads Ctrl-C as a key, so no signal arrives.
    if (error instanceof Error && error.name === 'ExitPromptError')
      throw new InstallerError(ExitCode.interrupted, 'Interrupted. Nothing was written.');
    throw error;
  }
}
