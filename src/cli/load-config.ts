import { join } from 'node:path';
import type { Driver } from '../../stages/driver.js';
import { loadDriver } from '../../stages/platforms.js';
import { stageNames } from '../../stages/stages.js';
import { parseInstallConfig } from '../config/install-config.js';
import { readUserFile } from '../config/read-file.js';
import { parseSettings } from '../config/settings.js';
import type { CommonConfig, Settings } from '../config/types.js';
import { ExitCode, InstallerError, listed } from '../errors.js';
import { differingFields } from '../json.js';
import { assetKeys } from '../openshift/layout.js';
import { configCopyIn, configCopyPath } from '../openshift/manifests.js';
import { findReadyMade } from '../openshift/ready-made.js';
import type { ClusterState } from '../state/cluster-state.js';

export interface LoadedConfig {
  config: CommonConfig;
  source: Buffer;
  driver: Driver;
  /** Set if `source` is to replace the stored copy, once the cluster matches it. */
  amendment?: { addsWorkers: boolean };
}

const configPath = (dir: string): string => join(dir, 'install-config.yaml');

export async function loadConfig(dir: string, state: ClusterState, how: { compare: boolean }): Promise<LoadedConfig> {
  const loaded = await findConfig(dir, state, how);
  if (loaded) return loaded;
  throw new InstallerError(ExitCode.config, `${configPath(dir)} does not exist.`, {
    next: 'Write one with `installer create install-config`, or pass the --dir that has it.',
  });
}

/**
 * The config that the manifests were made from or, until there are any, the user's file. With `compare`, a file that
 * says something else than the manifests is refused, but for what its platform lets change.
 */
export async function findConfig(
  dir: string,
  state: ClusterState,
  { compare }: { compare: boolean },
): Promise<LoadedConfig | undefined> {
  const path = configPath(dir);
  const fixed = await fixedConfig(dir, state);
  const usersConfig = async (): Promise<LoadedConfig | undefined> => {
    const source = await readUserFile(path);
    return source && !fixed?.source.equals(source) ? parsed(source, path) : undefined;
  };
  if (!fixed) return usersConfig();
  if (!compare && !fixed.driver.amend) return fixed;
  const users = await usersConfig().catch((error) => {
    if (compare || !(error instanceof InstallerError)) throw error;
  });
  if (!users) return fixed;
  const { driver } = fixed;
  const amended = driver === users.driver ? driver.amend?.(fixed.config, users.config) : undefined;
  const config = amended ?? fixed.config;
  if (!compare) return { ...fixed, config };

  // openshift-install's own copy has its defaults filled in, so only the essentials compare with that.
  const view = fixed.config.document.pullSecret ? ({ document }: CommonConfig) => document : essentials;
  const changed = differingFields(view(config), view(users.config));
  const addsWorkers = config.compute.replicas > fixed.config.compute.replicas;
  if (changed.length === 0) return amended ? { ...users, config, amendment: { addsWorkers } } : fixed;
  if (amended && users.config.compute.replicas < config.compute.replicas) {
    const { replicas } = config.compute;
    throw new InstallerError(
      ExitCode.config,
      `${path} lowers the number of workers from ${replicas} to ${users.config.compute.replicas}. Once the manifests exist, workers can only be added.`,
      { next: `Set the replicas of compute back to ${replicas}, or start again with \`installer destroy cluster\`.` },
    );
  }
  throw new InstallerError(
    ExitCode.config,
    listed(`${path} has changed since the manifests were made, and they would ignore:`, changed),
    {
      next: 'Undo the change, or start again with `installer destroy cluster`.',
    },
  );
}

async function fixedConfig(dir: string, state: ClusterState): Promise<LoadedConfig | undefined> {
  const stored = (await state.identity()) && (await state.store.read(assetKeys.config));
  const readyMade = stored ? undefined : await findReadyMade(dir);
  const source = stored ?? (readyMade && configCopyIn(readyMade.manifests));
  const name = stored ? `${state.store.location}/${assetKeys.config}` : configCopyPath;
  return source && parsed(source, name, { fromAssets: true });
}

async function parsed(source: Buffer, name: string, how?: { fromAssets: boolean }): Promise<LoadedConfig> {
  const config = parseInstallConfig(source, name, how);
  return { config, source, driver: await loadDriver(config.platformName) };
}

function essentials({ domain, publish, machineNetwork, controlPlane, compute, platform }: CommonConfig): object {
  return {
    domain,
    publish,
    machineNetwork,
    platform,
    controlPlane: { replicas: controlPlane.replicas },
    compute: { replicas: compute.replicas },
  };
}

export interface LoadedSettings {
  settings: Settings;
  source: Buffer | undefined;
}

/** A job that starts with an empty directory gets the settings of the one before it. They must fit any `config`. */
export async function loadSettings(
  dir: string,
  { store }: ClusterState,
  config?: CommonConfig,
): Promise<LoadedSettings> {
  const path = join(dir, 'installer.yaml');
  const own = await readUserFile(path);
  if (!own) await refuseMisnamedSettings(dir);
  const source = own ?? (store.shared ? await store.read(assetKeys.settings) : undefined);
  return { settings: parseSettings(source, path, { stages: stageNames, config }), source };
}

/** Passing over it in silence could leave the API open to all. */
async function refuseMisnamedSettings(dir: string): Promise<void> {
  const path = join(dir, 'installer.yml');
  if (!(await readUserFile(path))) return;
  throw new InstallerError(ExitCode.config, `${path} would be ignored.`, { next: 'Rename it to installer.yaml.' });
}

export function secretsIn({ config, driver }: LoadedConfig): string[] {
  const { document, proxy } = config;
  const pullSecret = typeof document.pullSecret === 'string' ? document.pullSecret : '';
  const auths = [...pullSecret.matchAll(/"auth"\s*:\s*"([^"]+)"/g)].map(([, auth]) => auth ?? '');
  const passwords = [proxy?.httpProxy, proxy?.httpsProxy].map((url) => (url ? new URL(url).password : ''));
  return [pullSecret, ...auths, ...passwords, ...(driver.secretsIn?.(config) ?? [])];
}
