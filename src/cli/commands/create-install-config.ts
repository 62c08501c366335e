import { lstat, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { parseInstallConfig } from '../../config/install-config.js';
import { allOrEveryError, ExitCode, InstallerError } from '../../errors.js';
import { hasCode, ifPresent } from '../../files.js';
import type { IbmCloud } from '../../ibm/cloud.js';
import { once } from '../../once.js';
import { type Answers, questions, regionFor, valueFor } from '../install-config/questions.js';
import type { Invocation } from '../invocation.js';
import { withPlace } from '../next-command.js';
import { openAccount } from '../open-account.js';
import { openState } from '../open-state.js';
import { furnishSandbox, hasSandboxFlag, rememberSandbox, sandboxDirOf } from '../sandbox-link.js';

export async function createInstallConfig(invocation: Invocation): Promise<void> {
  const { options, reporter } = invocation;
  const path = join(options.dir, 'install-config.yaml');
  const exists = new InstallerError(ExitCode.config, `${path} already exists, and is never overwritten.`, {
    next: 'Edit it, remove it, or pass another --dir.',
  });
  if (await ifPresent(lstat(path))) throw exists;

  const text = configText(await collectAnswers(invocation));
  for (const warning of parseInstallConfig(Buffer.from(text), path).warnings) reporter.say('warn', warning);
  await mkdir(options.dir, { recursive: true });
  if (hasSandboxFlag(options)) await becomeSandbox(invocation);
  await writeFile(path, text, { flag: 'wx', mode: 0o600 }).catch((error) => {
    throw hasCode(error, 'EEXIST') ? exists : error;
  });
  reporter.result({ path }, [
    `Wrote ${path}. ${withPlace('`installer validate`', options)} checks it against the account.`,
  ]);
}

/** Otherwise the next command, without the flag, would build on the real cloud. */
async function becomeSandbox(invocation: Invocation): Promise<void> {
  const { options } = invocation;
  const state = await openState(invocation, { writes: true });
  const sandboxDir = await sandboxDirOf(options, state);
  if (sandboxDir) await rememberSandbox(options, state, sandboxDir);
}

/** Flags are checked first, so that nobody answers questions in vain. */
async function collectAnswers(invocation: Invocation): Promise<Answers> {
  const names = Object.keys(questions) as (keyof Answers)[];
  const missing = names.filter((name) => invocation.options[name] === undefined);
  const answers = {} as Answers;
  await allOrEveryError([
    refuseWithoutTerminal(missing.map((name) => questions[name].flag)),
    ...names.map(async (name) => {
      const given = invocation.options[name];
      if (given !== undefined) answers[name] = await valueFor(questions[name], given);
    }),
  ]);
  const account = once(() => logInForChoices(invocation));
  for (const name of missing) {
    const { ask } = await import('../install-config/prompt.js');
    answers[name] = await ask(questions[name], account, invocation.signal);
  }
  return answers;
}

async function refuseWithoutTerminal(flags: string[]): Promise<void> {
  if (flags.length === 0 || (process.stdin.isTTY && process.stderr.isTTY)) return;
  throw new InstallerError(ExitCode.config, `Without a terminal to ask on, these are needed: ${flags.join(', ')}.`, {
    next: 'Run `installer create install-config --help`.',
  });
}

async function logInForChoices(invocation: Invocation): Promise<IbmCloud> {
  const state = await openState(invocation, { writes: false });
  const sandboxDir = await sandboxDirOf(invocation.options, state);
  if (sandboxDir) await furnishSandbox(invocation, sandboxDir);
  return (await openAccount(invocation, state)).cloud;
}

/** The defaults that people most often change are written out. */
function configText({ name, zone, resourceGroup, baseDomain, sshKeyFile, pullSecretFile }: Answers): string {
  const pool = { architecture: 'ppc64le', replicas: 3 };
  const config = {
    apiVersion: 'v1',
    metadata: { name },
    baseDomain,
    publish: 'External',
    credentialsMode: 'Manual',
    platform: { powervs: { region: regionFor(zone)?.name, zone, powervsResourceGroup: resourceGroup } },
    controlPlane: { name: 'master', ...pool },
    compute: [{ name: 'worker', ...pool }],
    networking: { machineNetwork: [{ cidr: '192.168.0.0/24' }] },
    sshKey: sshKeyFile,
    pullSecret: JSON.stringify(JSON.parse(pullSecretFile)),
  };
  // OpenShift reads YAML 1.1, where a cluster named "no" needs quotes.
  return stringify(config, { compat: 'yaml-1.1', lineWidth: 0 });
}
