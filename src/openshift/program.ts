import { join, resolve } from 'node:path';
import { execa } from 'execa';
import semver from 'semver';
import which from 'which';
import { ExitCode, InstallerError, ProgramError } from '../errors.js';
import { inScratchFolder } from '../scratch.js';
import type { Environment } from '../surroundings.js';
import { type Files, readFiles, writeFiles } from './files.js';
import type { ProgramRules } from './rules.js';

export interface ProgramOptions {
  /** The user's `--openshift-install`. */
  explicit?: string | undefined;
  signal: AbortSignal;
  osImageStream: string | undefined;
  rules: ProgramRules;
}

const oldest = '4.15.0';

/** The `openshift-install` program, run in folders of its own since it consumes its inputs. */
export class OpenShiftInstall {
  private found: Promise<string> | undefined;
  private versionText: Promise<string> | undefined;

  constructor(private readonly options: ProgramOptions) {}

  /** Its version, once that is known to suit the platform. */
  async release(): Promise<string> {
    const { title, architecture: needed, env } = this.options.rules;
    this.versionText ??= this.run(['version']);
    const text = await this.versionText;
    const version = text.split('\n')[0]?.split(' ').at(-1) ?? '';
    const refuse = (problem: string): never => {
      throw new InstallerError(ExitCode.config, `openshift-install ${version} ${problem}.`, {
        next: `Get the ${needed} build of ${oldest} or later, and put it on PATH or pass --openshift-install. A multi build will do if \`openshift-install version\` calls it that.`,
      });
    };
    // Builds from source carry a Git description, which may start with a Go module's tag such as v1.4.19.
    const number = semver.parse(version) && semver.coerce(version);
    if (number && number.major >= 4 && semver.lt(number, oldest)) refuse('is too old');
    const [architecture] = ['release', 'default']
      .map((kind) => new RegExp(`^${kind} architecture (\\S+)`, 'm').exec(text)?.[1])
      .filter((name) => name && name !== 'unknown');
    const isOwnPayload = !env.OPENSHIFT_INSTALL_RELEASE_IMAGE_OVERRIDE;
    if (isOwnPayload && architecture !== needed && architecture !== 'multi') {
      refuse(
        `installs a payload for ${architecture ?? 'an unknown architecture'}, and ${title} needs ${needed} or multi`,
      );
    }
    return version;
  }

  /** The list of boot images, as JSON. */
  stream(): Promise<string> {
    const { osImageStream } = this.options;
    return this.run(['coreos', 'print-stream-json', ...(osImageStream ? ['--stream', osImageStream] : [])]);
  }

  /** Runs `create <target>` on `inputs`, and returns the files and folders named in `results`. */
  create(target: 'manifests' | 'ignition-configs', inputs: Files, results: readonly string[]): Promise<Files> {
    return inScratchFolder(async (folder) => {
      const dir = join(folder, 'assets');
      const credentials = await this.options.rules.credentials?.(folder);
      await writeFiles(dir, inputs);
      await this.run(['create', target, '--dir', dir], credentials);
      return readFiles(dir, results);
    });
  }

  private async run(args: string[], extraEnv: Environment = {}): Promise<string> {
    const { rules, signal } = this.options;
    this.found ??= this.find();
    const result = await execa(await this.found, args, {
      env: { ...rules.env, ...extraEnv },
      extendEnv: false,
      stdin: 'ignore',
      cancelSignal: signal,
      reject: false,
    });
    signal.throwIfAborted();
    if (!result.failed) return result.stdout;
    const cause = result.stderr.split('\n').filter((line) => !/^(level=info|INFO)/.test(line));
    const said = cause.slice(-20).join('\n') || result.shortMessage;
    const exitCode = result.exitCode === ExitCode.config ? ExitCode.config : ExitCode.other;
    throw new ProgramError([`openshift-install ${args.slice(0, 2).join(' ')} failed:\n${said}`], exitCode);
  }

  private async find(): Promise<string> {
    const { explicit } = this.options;
    const { env, architecture } = this.options.rules;
    const path = await which(explicit ?? 'openshift-install', { path: env.PATH, nothrow: true });
    if (path) return resolve(path);
    throw new InstallerError(
      ExitCode.config,
      explicit ? `--openshift-install: ${explicit} is not a program.` : 'openshift-install is not on PATH.',
      {
        next: `Get it from https://mirror.openshift.com/pub/openshift-v4/${architecture}/clients/ocp/, and put it on PATH or pass --openshift-install.`,
      },
    );
  }
}
