import { once } from 'node:events';
import { join } from 'node:path';
import { parseInstallConfig } from '../../config/install-config.js';
import { readUserFile } from '../../config/read-file.js';
import { type Sandbox, stopSandbox } from '../../sandbox/host/client.js';
import { shellQuoted } from '../../shell.js';
import type { ClusterState } from '../../state/cluster-state.js';
import type { Invocation } from '../invocation.js';
import { loadSettings } from '../load-config.js';
import { openState } from '../open-state.js';
import { table } from '../render/table.js';
import { defaultSandboxDir, installerBuildFor, joinSandbox, sandboxDirOf } from '../sandbox-link.js';

async function locate(invocation: Invocation): Promise<{ dir: string; state: ClusterState }> {
  const options = { ...invocation.options, sandbox: true };
  const state = await openState(invocation, { writes: false });
  return { dir: (await sandboxDirOf(options, state)) ?? defaultSandboxDir(options), state };
}

/** As for an install, the account starts with what the directory's config says exists. */
async function open(invocation: Invocation): Promise<Sandbox> {
  const { dir, state } = await locate(invocation);
  const path = join(invocation.options.dir, 'install-config.yaml');
  const source = (await state.identity()) ? undefined : await readUserFile(path);
  const config = source && parseInstallConfig(source, path);
  // A site is described by both files.
  const loaded =
    config?.platformName === 'vsphere' ? await loadSettings(invocation.options.dir, state, config) : undefined;
  return joinSandbox(invocation, dir, config, loaded?.settings);
}

export async function serve(invocation: Invocation): Promise<void> {
  const { reporter, signal } = invocation;
  const sandbox = await open(invocation);
  const { site } = sandbox;
  const env = {
    IC_API_KEY: sandbox.apiKey,
    ...sandbox.endpoints,
    ...sandbox.terraformEnv,
    ...(site && { ...site.env, SSL_CERT_FILE: site.caFile, ...installerBuildFor('vsphere') }),
    CHECKPOINT_DISABLE: '1',
    HTTPS_PROXY: sandbox.proxyUrl,
    https_proxy: sandbox.proxyUrl,
    PATH: `${sandbox.binDir}:${process.env.PATH}`,
  };
  reporter.result(
    env,
    Object.entries(env).map(([name, value]) => `export ${name}=${shellQuoted(value)}`),
  );
  reporter.say('info', 'The simulated cloud is up until Ctrl-C or `installer sandbox stop`.');
  if (!signal.aborted) await Promise.race([once(signal, 'abort'), sandbox.closed]);
}

export async function inventory(invocation: Invocation): Promise<void> {
  const resources = await (await open(invocation)).inventory();
  invocation.reporter.result(resources, table(resources.map(({ kind, name, tags }) => [kind, name, tags.join(', ')])));
}

export async function stop(invocation: Invocation): Promise<void> {
  const stopped = await stopSandbox((await locate(invocation)).dir);
  invocation.reporter.result({ stopped }, [stopped ? 'The sandbox has stopped.' : 'The sandbox was not running.']);
}
