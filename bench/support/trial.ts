import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { parseDocument } from 'yaml';
import { Recording } from '../../src/cli/timeline/recording.js';
import { connectSandbox, type Sandbox, stopSandbox } from '../../src/sandbox/host/client.js';

/** The benches run from dist/bench. */
export const root = join(import.meta.dirname, '../../..');
export const main = join(root, 'dist/src/cli/main.cjs');

/** Fields of a YAML file by their dotted paths. */
export type Changes = Record<string, unknown>;

export async function change(path: string, changes: Changes): Promise<void> {
  const document = parseDocument(await readFile(path, 'utf8'));
  for (const [field, value] of Object.entries(changes)) document.setIn(field.split('.'), value);
  await writeFile(path, document.toString());
}

/** A folder of fixtures/, with changes to its install-config.yaml. */
export interface Start {
  fixture?: string;
  changes?: Changes;
}

export async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** What a command printed under `--json`, as steps. */
export function replay(stdout: string): Recording {
  const recording = new Recording();
  for (const event of stdout.split('\n').map((line) => JSON.parse(line))) recording.note(event, Date.parse(event.time));
  return recording;
}

/** An install directory with an account of its own, in a temporary folder. */
export class Trial {
  readonly dir: string;
  readonly sandboxDir: string;
  /** Away from the developer's credentials and caches. */
  readonly env: Record<string, string | undefined>;
  private readonly held: Sandbox[] = [];

  private constructor(readonly folder: string) {
    this.dir = join(folder, 'cluster');
    this.sandboxDir = join(folder, 'sandbox');
    this.env = { HOME: folder, PATH: process.env.PATH, CHECKPOINT_DISABLE: '1' };
  }

  /** The folder goes afterwards, unless there is a failure to look into. */
  static async with<T>({ fixture = 'demo', changes = {} }: Start, use: (trial: Trial) => Promise<T>): Promise<T> {
    const trial = new Trial(await mkdtemp(join(tmpdir(), 'installer-bench-')));
    await cp(join(root, 'fixtures', fixture), trial.dir, { recursive: true });
    await change(join(trial.dir, 'install-config.yaml'), changes);
    const result = await use(trial).finally(async () => {
      for (const sandbox of trial.held) sandbox.release();
      await stopSandbox(trial.sandboxDir);
    });
    await rm(trial.folder, { recursive: true });
    return result;
  }

  argumentsFor(command: string[]): string[] {
    return [main, ...command, '--dir', this.dir, '--sandbox', '--sandbox-dir', this.sandboxDir];
  }

  async installer(...command: string[]): Promise<string> {
    const options = { env: this.env, extendEnv: false, stdin: 'ignore' } as const;
    return (await execa(process.execPath, this.argumentsFor(command), options)).stdout;
  }

  /** Gives the account what the config says exists, and keeps it up: a real cloud takes no time to start either. */
  async holdSandbox(speed: number): Promise<Sandbox> {
    const sandbox = await connectSandbox({ dir: this.sandboxDir, speed });
    this.held.push(sandbox);
    await this.installer('sandbox', 'inventory');
    return sandbox;
  }

  /** For plain Terraform, and what runs it. The sandbox's proxy keeps any other call on this machine. */
  terraformEnv({ apiKey, endpoints, terraformEnv, proxyUrl }: Sandbox): Record<string, string | undefined> {
    return { ...this.env, IC_API_KEY: apiKey, ...endpoints, ...terraformEnv, HTTPS_PROXY: proxyUrl };
  }
}
