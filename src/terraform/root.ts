import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import prettyMs from 'pretty-ms';
import { ExitCode, InstallerError, ProgramError } from '../errors.js';
import { parseJson, toJson } from '../json.js';
import type { Environment } from '../surroundings.js';
import type { Pace } from '../wait.js';
import {
  type Attributes,
  type Change,
  type Configuration,
  causesIn,
  type Message,
  messageSchema,
  parseChanges,
} from './formats.js';
import { type Exit, runTerraform } from './process.js';
import { ProviderCache } from './provider-cache.js';

/** The binary, with what it needs to reach the cloud. */
export interface Terraform {
  path: string;
  env: Environment;
  /** For providers and their checksums. One per flavour of the binary, shared by all clusters. */
  cacheDir: string;
}

export interface RootOptions {
  terraform: Terraform;
  /** An empty folder to work in. */
  folder: string;
  pace: Pace;
  onSpawn?(pid: number): Promise<void>;
  onMessage(message: Message): void;
}

export interface PlanOptions {
  /** Import IDs by address. */
  imports?: Map<string, string>;
  replace?: string[];
  targets?: string[] | undefined;
  refresh?: boolean;
}

export interface Plan {
  changes: Change[];
  /** True too when only outputs differ. */
  needsApply: boolean;
}

interface RunOptions extends Pick<RootOptions, 'onSpawn'> {
  env?: Environment;
  /** An exit code that is no failure. */
  accept?: number;
  /** Keeps output that holds values away from the listener. */
  quiet?: boolean;
  /** Terraform is interrupted after this long. */
  limitMs?: number | undefined;
}

const planFile = 'plan.tfplan';

/** One root module, laid out in a folder, and Terraform's commands on it. */
export class Root {
  constructor(private readonly options: RootOptions) {}

  /** Variables go in a JSON file, where text is never taken for an expression. */
  async init(configuration: Configuration, variables: Attributes, backend?: Attributes): Promise<void> {
    await this.write('main.tf.json', { ...configuration, terraform: { ...configuration.terraform, backend } });
    await this.write('terraform.tfvars.json', variables);

    const { terraform, folder, pace } = this.options;
    const cache = new ProviderCache(terraform.cacheDir, configuration);
    if (!backend && (await cache.lend(folder))) return;
    await cache.install(folder, pace, (env, lock) =>
      this.run(['init', '-no-color'], { env, onSpawn: lock.noteTerraform }),
    );
  }

  async plan({ imports = new Map(), replace = [], targets = [], refresh = true }: PlanOptions = {}): Promise<Plan> {
    const blocks = [...imports].map(([to, id]) => ({ to, id: id.replace(/([$%])\{/g, '$1$1{') }));
    await this.write('imports.tf.json', blocks.length ? { import: blocks } : {});
    const args = [...flags('replace', replace), ...flags('target', targets), ...(refresh ? [] : ['-refresh=false'])];
    const { exitCode } = await this.run(['plan', '-json', '-detailed-exitcode', `-out=${planFile}`, ...args], {
      accept: 2,
    });
    if (exitCode === 0) return { changes: [], needsApply: false };
    const { stdout } = await this.run(['show', '-json', planFile], { quiet: true });
    const changes = parseChanges(stdout);
    if (changes) return { changes, needsApply: true };
    throw new ProgramError([`terraform show gave no whole plan. ${this.diskHint()}`]);
  }

  /** Carries out the last plan. */
  async apply(): Promise<void> {
    await this.run(['apply', '-json', parallelism, planFile]);
  }

  /** A provider takes a delete's limit from the state and not from the configuration, so the user's is kept here. */
  async destroy(targets: string[] = []): Promise<void> {
    const args = ['apply', '-destroy', '-auto-approve', '-json', parallelism, ...flags('target', targets)];
    await this.run(args, { limitMs: this.options.pace.timeoutMs });
  }

  async forget(addresses: string[]): Promise<void> {
    if (addresses.length) await this.run(['state', 'rm', '-no-color', ...addresses]);
  }

  async untaint(address: string): Promise<void> {
    await this.run(['untaint', '-no-color', address]);
  }

  /** Terraform's output goes to files, so it cannot tell us of a full disk. */
  private diskHint(): string {
    return `Is there space left in ${dirname(this.options.folder)}?`;
  }

  private write(name: string, content: unknown): Promise<void> {
    return writeFile(join(this.options.folder, name), toJson(content), { mode: 0o600 });
  }

  private async run(args: string[], how: RunOptions = {}): Promise<Exit> {
    const { terraform, folder, pace, onSpawn, onMessage } = this.options;
    const messages: Message[] = [];
    const onLine = (line: string): void => {
      const message = parseJson(line, messageSchema);
      if (!message) return;
      messages.push(message);
      onMessage(message);
    };
    const limit = how.limitMs ? AbortSignal.timeout(how.limitMs) : undefined;
    const exit = await runTerraform({
      file: terraform.path,
      args,
      cwd: folder,
      env: { ...terraform.env, ...how.env },
      signal: limit ? AbortSignal.any([pace.signal, limit]) : pace.signal,
      onSpawn: how.onSpawn ?? onSpawn,
      onLine: how.quiet ? undefined : onLine,
    });
    if (exit.exitCode === 0 || (how.accept !== undefined && exit.exitCode === how.accept)) return exit;
    pace.signal.throwIfAborted();
    if (how.limitMs && limit?.aborted) throw timedOut(how.limitMs, messages);
    const causes = causesIn(messages);
    const said = exit.stderr.trim() || `it gave no reason. ${this.diskHint()}`;
    throw new ProgramError(causes.length ? causes : [`terraform ${args[0]} failed: ${said}`]);
  }
}

function timedOut(limitMs: number, messages: Message[]): InstallerError {
  const at = (wanted: string) => messages.flatMap(({ type, hook }) => (type === wanted && hook?.resource.addr) || []);
  const unfinished = at('apply_start').filter((address) => !at('apply_complete').includes(address));
  const message = `Timed out after ${prettyMs(limitMs)} waiting for ${unfinished.join(', ') || 'its resources'} to go`;
  return new InstallerError(ExitCode.infrastructure, message, { next: 'Run the same command again to wait longer.' });
}

/** Above any stack's size: resources that queue for a balancer must not take the slots of those that need not. */
const parallelism = '-parallelism=32';

const flags = (name: string, values: string[]): string[] => values.map((value) => `-${name}=${value}`);
