import { resolve } from 'node:path';
import type { Binding, Driver } from '../../stages/driver.js';
import type { CommonConfig, Settings } from '../config/types.js';
import { withExternalStages } from '../engine/external.js';
import type { Installation, Platform } from '../engine/installation.js';
import { allOrEveryError } from '../errors.js';
import { once } from '../once.js';
import { Assets } from '../openshift/assets.js';
import { assetKeys } from '../openshift/layout.js';
import { OpenShiftInstall } from '../openshift/program.js';
import type { ClusterState } from '../state/cluster-state.js';
import type { Environment } from '../surroundings.js';
import { restoreDirectory } from './directory.js';
import type { Invocation } from './invocation.js';
import { type LoadedConfig, loadConfig, loadSettings, secretsIn } from './load-config.js';
import { openState } from './open-state.js';
import { joinSandbox, rememberSandbox, sandboxDirOf, sandboxNotice, surroundingsIn } from './sandbox-link.js';
import { closeLeftoverSshAccess } from './ssh-access.js';
import { outputFiles } from './stage-flags.js';
import { realCloud, runOf } from './surroundings.js';

/** An install directory, wired to its cloud. */
export interface Site extends Installation {
  dir: string;
  config: CommonConfig;
  settings: Settings;
  assets: Assets;
  driver: Driver;
  binding: Binding;
  amendment: LoadedConfig['amendment'];
  /** With the stacks of the stages that someone else applies, too. */
  ownPlatform: Platform;
  /** For reaching the cluster. */
  env: Environment;
}

const purposes = {
  /** Creates, from the user's files. */
  build: { writes: true, online: true, compare: true },
  /** Looks at the cloud, against the user's files. */
  preview: { writes: false, online: true, compare: true },
  /** Checks the user's files alone. */
  check: { writes: false, online: false, compare: true },
  /** Works on the cluster that exists, whatever install-config.yaml says now. */
  operate: { writes: true, online: true, compare: false },
  survey: { writes: false, online: true, compare: false },
  read: { writes: false, online: false, compare: false },
};

export async function openSite(
  invocation: Invocation,
  purpose: keyof typeof purposes,
  opened?: ClusterState,
): Promise<Site> {
  const { options, reporter, signal } = invocation;
  const { writes, online, compare } = purposes[purpose];
  const dir = resolve(options.dir);
  const state = opened ?? (await openState(invocation, { writes }));
  if (purpose === 'operate') await state.requireIdentity();
  const loading = loadConfig(options.dir, state, { compare });
  // A config that cannot be read does not hide what is wrong with the settings.
  const toFit = compare ? (await loading.catch(() => undefined))?.config : undefined;
  const [loaded, { settings, source: settingsSource }] = await allOrEveryError([
    loading,
    loadSettings(options.dir, state, toFit),
  ]);
  const { config, driver, amendment } = loaded;
  if (compare) driver.checkConfig?.(config, settings);
  const files = outputFiles(options, settings);
  reporter.conceal(...secretsIn(loaded));
  // Like `status`, `output` gives a job with an empty directory its auth/.
  await restoreDirectory(dir, state, { writes: writes || (purpose === 'read' && state.store.shared) });
  await reporter.logTo(dir);
  if (online && !writes) await reporter.showLiveOnTerminal();
  if (compare) for (const warning of config.warnings) reporter.say('warn', warning);

  const sandboxDir = await sandboxDirOf(options, state);
  if (sandboxDir) reporter.say('info', sandboxNotice(sandboxDir));
  if (sandboxDir && writes) await rememberSandbox(options, state, sandboxDir);
  if (writes && state.store.shared && settingsSource) await state.store.write(assetKeys.settings, settingsSource);
  // Once there is a cluster, what has gone from the account stays gone.
  const toSeed = (await state.identity()) ? undefined : config;
  const surroundings =
    sandboxDir && online
      ? surroundingsIn(await joinSandbox(invocation, sandboxDir, toSeed, settings), config)
      : realCloud();

  const { env } = surroundings;
  const setup = { ...runOf(invocation, surroundings), config, settings, state };
  const rules = driver.assetRules(setup);
  const { osImageStream } = config;
  const program = new OpenShiftInstall({ explicit: options.openshiftInstall, signal, osImageStream, rules });
  const configSource = driver.storedCopy?.(loaded.source) ?? loaded.source;
  const assets = new Assets({ dir, state, config, configSource, program, rules });
  const binding = await driver.bind(setup, assets);
  const platform = await withExternalStages(binding.platform, state, files);
  const site: Site = {
    ...{ dir, config, settings, assets, driver, binding, amendment, env, state, platform },
    ownPlatform: binding.platform,
    userTags: settings.tags,
    terraform: once(() => setup.terraform(binding.terraformEnv)),
    emit: reporter.emit,
    pacing: setup.pacing,
  };
  await closeLeftoverSshAccess(site, { online });
  return site;
}
