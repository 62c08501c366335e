import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join, relative, resolve } from 'node:path';
import * as z from 'zod';
import type { CommonConfig, PowerVsConfig, Settings } from '../config/types.js';
import { ExitCode, InstallerError } from '../errors.js';
import { toJson } from '../json.js';
import type { Sandbox } from '../sandbox/host/client.js';
import type { ClusterState } from '../state/cluster-state.js';
import { readJson } from '../state/read-json.js';
import type { Surroundings } from '../surroundings.js';
import type { Invocation } from './invocation.js';
import type { GlobalOptions } from './options.js';

export const sandboxMarkerKey = 'sandbox.json';
const shortestPollMs = 20;

export const defaultSandboxDir = (options: GlobalOptions): string =>
  resolve(options.sandboxDir ?? join(options.dir, 'sandbox'));

export const hasSandboxFlag = ({ sandbox, sandboxDir, sandboxSpeed }: GlobalOptions): boolean =>
  Boolean(sandbox || sandboxDir || sandboxSpeed);

/** Where the account is, if this run is in a sandbox. A directory that has been one stays one, and a real one never is. */
export async function sandboxDirOf(options: GlobalOptions, state: ClusterState): Promise<string | undefined> {
  const marker = await readJson(state.store, sandboxMarkerKey, z.object({ dir: z.string() }));
  if (marker) {
    const remembered = resolve(options.dir, marker.dir);
    return options.sandboxDir || (state.store.shared && !existsSync(remembered))
      ? defaultSandboxDir(options)
      : remembered;
  }
  if (!hasSandboxFlag(options)) return undefined;
  if (!(await state.identity())) return defaultSandboxDir(options);
  throw new InstallerError(
    ExitCode.config,
    `${state.store.location} holds a cluster on a real cloud, which cannot be mixed with a sandbox.`,
    {
      next: 'Leave the sandbox flags out, or use another directory.',
    },
  );
}

/** An account inside the state's own directory is remembered by its relative path, so that the two can move together. */
export async function rememberSandbox(options: GlobalOptions, state: ClusterState, sandboxDir: string): Promise<void> {
  const path = relative(options.dir, sandboxDir);
  const marker = toJson({ dir: state.store.shared || path.startsWith('..') || isAbsolute(path) ? sandboxDir : path });
  if ((await state.store.read(sandboxMarkerKey))?.toString() !== marker)
    await state.store.write(sandboxMarkerKey, marker);
}

/** With a config, the account gets what that says exists. */
export async function joinSandbox(
  { options, reporter, defer }: Invocation,
  dir: string,
  config?: CommonConfig,
  { apiAllowedCidrs }: Partial<Settings> = {},
): Promise<Sandbox> {
  const { connectSandbox } = await import('../sandbox/host/client.js');
  const existing = config && {
    ...(config as PowerVsConfig).platform,
    baseDomain: config.baseDomain,
    publish: config.publish,
    apiAllowedCidrs,
  };
  const sandbox = await connectSandbox({ dir, speed: options.sandboxSpeed, existing });
  defer(sandbox.release);
  reporter.speed = sandbox.speed;
  return sandbox;
}

/** With no config to start from, an account would have no DNS zone to offer. */
export async function furnishSandbox(invocation: Invocation, dir: string): Promise<void> {
  const resources = await (await joinSandbox(invocation, dir)).inventory();
  if (resources.some(({ kind }) => kind === 'ibm_cis_domain')) return;
  const { connectSandbox } = await import('../sandbox/host/client.js');
  const place = { resourceGroup: 'Default', zone: 'dal10', vpcRegion: 'us-south' };
  (await connectSandbox({ dir, existing: { ...place, baseDomain: 'example.com', publish: 'External' } })).release();
}

export function surroundingsIn(sandbox: Sandbox): Surroundings {
  const proxy = { HTTPS_PROXY: sandbox.proxyUrl, https_proxy: sandbox.proxyUrl, NO_PROXY: '', no_proxy: '' };
  return {
    credentials: { IC_API_KEY: sandbox.apiKey },
    endpoints: sandbox.endpoints,
    env: {
      ...process.env,
      ...proxy,
      PATH: `${sandbox.binDir}${delimiter}${process.env.PATH}`,
    },
    terraformEnv: sandbox.terraformEnv,
    authorities: [],
    dnsServer() {
      throw new InstallerError(ExitCode.other, 'This sandbox has no DNS server.');
    },
    providerCacheDir: sandbox.cacheDir,
    interval: (milliseconds) => Math.max(milliseconds / sandbox.speed, shortestPollMs),
  };
}

export const sandboxNotice = (dir: string): string => `Sandbox: the cloud and all times are simulated, in ${dir}.`;
