import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join, relative, resolve } from 'node:path';
import * as z from 'zod';
import type { CommonConfig, PowerVsConfig, Settings } from '../config/types.js';
import type { VsphereConfig } from '../config/vsphere/types.js';
import { ExitCode, InstallerError } from '../errors.js';
import { toJson } from '../json.js';
import type { AttachOptions } from '../sandbox/host/channel.js';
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

async function existingIn(config: CommonConfig, settings: Settings | undefined): Promise<AttachOptions> {
  if (config.platformName === 'vsphere') {
    const { siteOf } = await import('./sandbox-site.js');
    return { existingSite: settings && siteOf(config as VsphereConfig, settings) };
  }
  const { platform, baseDomain, publish } = config as PowerVsConfig;
  return { existing: { ...platform, baseDomain, publish, apiAllowedCidrs: settings?.apiAllowedCidrs } };
}

/** With a config, the account gets what that says exists. */
export async function joinSandbox(
  { options, reporter, defer }: Invocation,
  dir: string,
  config?: CommonConfig,
  settings?: Settings,
): Promise<Sandbox> {
  const { connectSandbox } = await import('../sandbox/host/client.js');
  const existing = config && (await existingIn(config, settings));
  const sandbox = await connectSandbox({ dir, speed: options.sandboxSpeed, ...existing });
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

/** A sandbox has every platform's credentials, so what it holds must tell. Each account starts with a resource group. */
export async function platformOfSandbox(sandbox: Sandbox): Promise<'vsphere' | undefined> {
  const isPowerVs = ({ kind }: { kind: string }): boolean => kind.startsWith('ibm_') && kind !== 'ibm_resource_group';
  return sandbox.site && !(await sandbox.inventory()).some(isPowerVs) ? 'vsphere' : undefined;
}

/** Makes the stand-in for openshift-install the build that the platform needs. */
export const installerBuildFor = (platformName: string | undefined): Record<string, string> =>
  platformName === 'vsphere' ? { SANDBOX_OPENSHIFT_ARCHITECTURE: 'amd64' } : {};

export function surroundingsIn(sandbox: Sandbox, config?: CommonConfig): Surroundings {
  const { site } = sandbox;
  const proxy = { HTTPS_PROXY: sandbox.proxyUrl, https_proxy: sandbox.proxyUrl, NO_PROXY: '', no_proxy: '' };
  return {
    credentials: { IC_API_KEY: sandbox.apiKey, ...site?.env },
    endpoints: sandbox.endpoints,
    env: {
      ...installerBuildFor(config?.platformName),
      ...process.env,
      ...proxy,
      PATH: `${sandbox.binDir}${delimiter}${process.env.PATH}`,
    },
    terraformEnv: sandbox.terraformEnv,
    authorities: site ? [site.ca] : [],
    dnsServer({ host, port }) {
      const loopbackPort = site?.dnsPorts[`${host}:${port}`];
      if (loopbackPort) return { host: '127.0.0.1', port: loopbackPort };
      throw new InstallerError(ExitCode.other, `This sandbox has no DNS server at ${host}:${port}.`);
    },
    providerCacheDir: sandbox.cacheDir,
    interval: (milliseconds) => Math.max(milliseconds / sandbox.speed, shortestPollMs),
  };
}

export const sandboxNotice = (dir: string): string => `Sandbox: the cloud and all times are simulated, in ${dir}.`;
