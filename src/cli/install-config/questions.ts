import { homedir } from 'node:os';
import type { Question, Questionnaire } from '../../../stages/driver.js';
import { pullSecret, sshKey } from '../../config/credentials.js';
import { baseDomain, clusterName } from '../../config/install-config.js';
import { readUserFile } from '../../config/read-file.js';
import { decodeText } from '../../config/yaml-file.js';
import { ExitCode, InstallerError } from '../../errors.js';

/** By their flags' names in camel case, in the order that they are asked. */
export const questionsWith = ({ questions }: Questionnaire): Record<string, Question> => ({
  name: { label: 'Cluster name', schema: clusterName },
  ...questions,
  baseDomain: { label: 'Base domain', schema: baseDomain },
  sshKeyFile: { label: 'Path of your SSH public key', schema: sshKey, isFile: true },
  pullSecretFile: { label: 'Path of your pull secret', schema: pullSecret, isFile: true },
});

export const flagOf = (name: string): string => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** The value for the config. No error repeats a path, which may be the secret itself, pasted by mistake. */
export async function valueFor(flag: string, { schema, isFile }: Question, answer: string): Promise<string> {
  const refuse = (problem: string): never => {
    throw new InstallerError(ExitCode.config, `${flag}: ${problem}.`);
  };
  if (answer.trim() === '') refuse('is empty');
  const given = isFile
    ? ((await contentOf(answer, flag)) ?? refuse('is not the path of a file that can be read'))
    : answer;
  const { data, error } = schema.safeParse(given.trim());
  // The schemas advise someone who edits the config by hand.
  return data ?? refuse(`${isFile ? 'the file ' : ''}${error?.issues[0]?.message.replace(/\. Paste .*/, '')}`);
}

async function contentOf(path: string, flag: string): Promise<string | undefined> {
  // No shell has expanded what is typed at a prompt.
  const content = await readUserFile(path.trim().replace(/^~(?=\/)/, homedir)).catch(() => undefined);
  return content && decodeText(content, `${flag}: the file`);
}
