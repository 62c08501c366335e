import { lstat, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Option } from 'commander';
import { stringify } from 'yaml';
import type { Offer, Questionnaire, Run } from '../../../stages/driver.js';
import { loadDriver, type PlatformName, platforms } from '../../../stages/platforms.js';
import { stageNames } from '../../../stages/stages.js';
import { parseInstallConfig } from '../../config/install-config.js';
import { parseSettings } from '../../config/settings.js';
import { allOrEveryError, ExitCode, InstallerError } from '../../errors.js';
import { hasCode, ifPresent } from '../../files.js';
import { once } from '../../once.js';
import { flagOf, questionsWith, valueFor } from '../install-config/questions.js';
import type { Invocation } from '../invocation.js';
import { withPlace } from '../next-command.js';
import { startRun } from '../open-account.js';
import { localStore, openState } from '../open-state.js';
import { platformOf } from '../platform.js';
import { furnishSandbox, hasSandboxFlag, rememberSandbox, sandboxDirOf } from '../sandbox-link.js';

type Answers = Record<string, string>;

export async function createInstallConfig(invocation: Invocation): Promise<void> {
  const { options, reporter } = invocation;
  const path = join(options.dir, 'install-config.yaml');
  if (await ifPresent(lstat(path))) throw existing(path);

  const platform = await platformOf(options, localStore(options.dir));
  refuseForeignFlags(flagsOf(invocation), platform);
  const { questionnaire } = await loadDriver(platform);
  const settingsPath = join(options.dir, 'installer.yaml');
  if (questionnaire.settings && (await ifPresent(lstat(settingsPath)))) throw existing(settingsPath);
  const answers = await collectAnswers(invocation, questionnaire);
  const text = configText(questionnaire, answers);
  const config = parseInstallConfig(Buffer.from(text), path);
  const settings = questionnaire.settings?.(answers);
  if (settings) parseSettings(Buffer.from(settings), settingsPath, { stages: stageNames, config });
  for (const warning of config.warnings) reporter.say('warn', warning);
  await mkdir(options.dir, { recursive: true });
  if (hasSandboxFlag(options)) await becomeSandbox(invocation);
  await writeNew(path, text);
  if (settings) await writeNew(settingsPath, settings);
  const [written, them] = settings ? [`${path} and ${settingsPath}`, 'them'] : [path, 'it'];
  reporter.result({ path }, [
    `Wrote ${written}. ${withPlace('`installer validate`', options)} checks ${them} against the account.`,
  ]);
}

const existing = (path: string): InstallerError =>
  new InstallerError(ExitCode.config, `${path} already exists, and is never overwritten.`, {
    next: 'Edit it, remove it, or pass another --dir.',
  });

const writeNew = (path: string, text: string): Promise<void> =>
  writeFile(path, text, { flag: 'wx', mode: 0o600 }).catch((error) => {
    throw hasCode(error, 'EEXIST') ? existing(path) : error;
  });

/** Otherwise the next command, without the flag, would build on the real cloud. */
async function becomeSandbox(invocation: Invocation): Promise<void> {
  const { options } = invocation;
  const state = await openState(invocation, { writes: true });
  const sandboxDir = await sandboxDirOf(options, state);
  if (sandboxDir) await rememberSandbox(options, state, sandboxDir);
}

/** The platforms declare these flags, so `Options` does not know them. */
const flagsOf = ({ options }: Invocation) => options as object as Partial<Answers>;

function refuseForeignFlags(given: Partial<Answers>, platform: PlatformName): void {
  for (const [other, { flags }] of Object.entries(platforms).filter(([name]) => name !== platform)) {
    const foreign = Object.keys(flags)
      .map((flag) => new Option(flag))
      .find((flag) => given[flag.attributeName()] !== undefined);
    if (!foreign) continue;
    throw new InstallerError(ExitCode.config, `${foreign.long} is for ${other}, and the platform is ${platform}.`, {
      next: `Leave it out, or pass --platform ${other}.`,
    });
  }
}

/** Flags are checked first, so that nobody answers questions in vain. */
async function collectAnswers(invocation: Invocation, questionnaire: Questionnaire): Promise<Answers> {
  const flags = flagsOf(invocation);
  const questions = Object.entries(questionsWith(questionnaire));
  const missing = questions.filter(([name]) => flags[name] === undefined);
  const answers: Answers = {};
  await allOrEveryError([
    refuseWithoutTerminal(missing.map(([name]) => flagOf(name))),
    ...questions.map(async ([name, question]) => {
      const given = flags[name];
      if (given !== undefined) answers[name] = await valueFor(flagOf(name), question, given);
    }),
  ]);
  const run = once(() => startForChoices(invocation));
  for (const [name, question] of missing) {
    const { ask } = await import('../install-config/prompt.js');
    const offer = questionnaire.offers?.[name];
    answers[name] = await ask(
      flagOf(name),
      question,
      offer && (await choicesOf(offer, await run())),
      invocation.signal,
    );
  }
  return answers;
}

async function choicesOf({ list, ifNone }: Offer, run: Run): Promise<string[]> {
  const choices = [...new Set(await list(run))].sort();
  if (choices.length === 0) throw new InstallerError(ExitCode.config, ifNone);
  return choices;
}

async function refuseWithoutTerminal(flags: string[]): Promise<void> {
  if (flags.length === 0 || (process.stdin.isTTY && process.stderr.isTTY)) return;
  throw new InstallerError(ExitCode.config, `Without a terminal to ask on, these are needed: ${flags.join(', ')}.`, {
    next: 'Run `installer create install-config --help`.',
  });
}

async function startForChoices(invocation: Invocation): Promise<Run> {
  const state = await openState(invocation, { writes: false });
  const sandboxDir = await sandboxDirOf(invocation.options, state);
  if (sandboxDir) await furnishSandbox(invocation, sandboxDir);
  return startRun(invocation, state);
}

function configText({ fields }: Questionnaire, answers: Answers): string {
  const { name, baseDomain, sshKeyFile, pullSecretFile = '' } = answers;
  const config = {
    apiVersion: 'v1',
    metadata: { name },
    baseDomain,
    ...fields(answers),
    sshKey: sshKeyFile,
    pullSecret: JSON.stringify(JSON.parse(pullSecretFile)),
  };
  // OpenShift reads YAML 1.1, where a cluster named "no" needs quotes.
  return stringify(config, { compat: 'yaml-1.1', lineWidth: 0 });
}
