import { execFile } from 'node:child_process';
import { delimiter, resolve } from 'node:path';
import { promisify } from 'node:util';
import lessThan from 'semver/functions/lt.js';
import which from 'which';
import { ExitCode, InstallerError, messageOf } from '../errors.js';
import type { Environment } from '../surroundings.js';
import { platform, release } from './opentofu-release.js';

const oldestVersion = '1.10.0';

export interface Engine {
  path: string;
  flavour: 'terraform' | 'opentofu';
  version: string;
}

export interface EngineSearch {
  /** `--engine`: a path, or a name on PATH. */
  explicit?: string;
  env: Environment;
  cacheDir: string;
  signal: AbortSignal;
  onDownload(): void;
}

/** The named engine, else the first usable `terraform` or `tofu` on PATH, else the pinned OpenTofu. */
export async function findEngine(search: EngineSearch): Promise<Engine> {
  if (search.explicit) return namedEngine(search.explicit, search);
  const cached = resolve(search.cacheDir, `opentofu-${release.version}-${platform}`, 'tofu');
  for (const path of [...(await locate('terraform', search)), ...(await locate('tofu', search)), cached]) {
    const engine = await examine(path, search);
    if (typeof engine !== 'string') return engine;
  }
  search.onDownload();
  const { downloadOpenTofu } = await import('./download.js');
  await downloadOpenTofu(cached, search.env, search.signal);
  return usable(cached, search);
}

async function namedEngine(name: string, search: EngineSearch): Promise<Engine> {
  const [path] = await locate(name, search);
  if (!path) throw unusable(name, 'there is no such executable file');
  return usable(path, search);
}

async function locate(name: string, { env }: EngineSearch): Promise<string[]> {
  // An empty entry would mean the working directory.
  const folders = (env.PATH ?? '').split(delimiter).filter(Boolean);
  if (folders.length === 0 && !name.includes('/')) return [];
  const found = await which(name, { path: folders.join(delimiter), all: true, nothrow: true });
  return (found ?? []).map((path) => resolve(path));
}

async function usable(path: string, search: EngineSearch): Promise<Engine> {
  const engine = await examine(path, search);
  if (typeof engine === 'string') throw unusable(path, engine);
  return engine;
}

function unusable(name: string, reason: string): InstallerError {
  return new InstallerError(ExitCode.other, `Cannot use ${name} as the engine: ${reason}`, {
    next: `Name Terraform or OpenTofu ${oldestVersion} or later with --engine`,
  });
}

/** The engine at `path`, or why it will not do. */
async function examine(path: string, { env, signal }: EngineSearch): Promise<Engine | string> {
  let stdout: string;
  try {
    const quiet = { ...env, CHECKPOINT_DISABLE: '1', TF_CLI_ARGS: '', TF_CLI_ARGS_version: '', TF_LOG: '' };
    ({ stdout } = await promisify(execFile)(path, ['version'], { env: quiet, signal, timeout: 60_000 }));
  } catch (error) {
    signal.throwIfAborted();
    return messageOf(error).trim();
  }
  const [, product, version] = /^(Terraform|OpenTofu) v(\d+\.\d+\.\d+(?:-[\w.]+)?)/m.exec(stdout) ?? [];
  if (!version) return 'it is neither Terraform nor OpenTofu';
  if (lessThan(version, oldestVersion)) return `${product} ${version} is older than ${oldestVersion}`;
  return { path, flavour: product === 'Terraform' ? 'terraform' : 'opentofu', version };
}
