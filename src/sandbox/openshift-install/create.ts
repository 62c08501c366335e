import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Files, Identity, Inputs } from './assets.js';
import { newAuthority, newServer, tenYears } from './certificates.js';
import { consumeManifests, readIfThere, readManifests, writeFiles } from './directory.js';
import { renderIgnition } from './ignition.js';
import { domainOf } from './install-config.js';
import type { Invocation } from './invocation.js';
import { renderManifests } from './manifests.js';
import { type InstallConfig, loadInstallConfig, partsOf } from './platforms.js';
import { randomLetters } from './random.js';

const stateFile = '.openshift_install_state.json';
const configFile = 'install-config.yaml';
const folders = ['manifests', 'openshift'];

/** An asset is made once, and again only when one that it depends on was changed on disk. */
interface State {
  config: InstallConfig;
  identity: Identity;
  manifests?: Files;
  ignition?: Files;
}

export async function createManifests(invocation: Invocation): Promise<void> {
  const { dir, log } = invocation;
  const { state, parts, manifests } = await prepare(invocation);
  const clusterApi = await parts.clusterApi?.();
  finish(invocation, state, { ...manifests, ...clusterApi });
  const made = [...(clusterApi ? ['cluster-api'] : []), ...folders].map((folder) => join(dir, folder));
  log('info', `Manifests created in: ${made.join(', ')}`);
}

export async function createIgnitionConfigs(invocation: Invocation): Promise<void> {
  const { dir, log } = invocation;
  const { state, inputs, parts, manifests } = await prepare(invocation);
  state.ignition ??= await renderIgnition(inputs, parts, manifests);
  finish(invocation, state, state.ignition);
  for (const folder of folders) consumeManifests(dir, folder);
  log('info', `Ignition-Configs created in: ${dir} and ${join(dir, 'auth')}`);
}

async function prepare(invocation: Invocation) {
  const { dir, env, release } = invocation;
  const state = await loadState(invocation);
  const parts = await partsOf(state.config, state.identity, invocation);
  const inputs: Inputs = { ...state.identity, config: state.config, release };
  const manifests = state.manifests
    ? withEdits(dir, state.manifests)
    : renderManifests(inputs, parts, env.OPENSHIFT_INSTALL_INVOKER || 'user');
  if (!isDeepStrictEqual(manifests, state.manifests)) state.ignition = undefined;
  state.manifests = manifests;
  return { state, inputs, parts, manifests };
}

/** A folder on disk replaces the remembered one whole, so deleting a manifest counts as an edit. */
function withEdits(dir: string, remembered: Files): Files {
  return Object.fromEntries(
    folders.flatMap((folder) => {
      const onDisk = Object.entries(readManifests(dir, folder));
      return onDisk.length > 0 ? onDisk : Object.entries(remembered).filter(([path]) => path.startsWith(`${folder}/`));
    }),
  );
}

async function loadState(invocation: Invocation): Promise<State> {
  const { dir, log } = invocation;
  const saved: State | null = JSON.parse(readIfThere(dir, stateFile) ?? 'null');
  const source = readIfThere(dir, configFile);
  if (source === undefined) {
    if (saved) return saved;
    throw new Error(
      'failed to fetch dependency of "Install Config": failed to generate asset "SSH Key": failed UserInput: EOF',
    );
  }
  const config = loadInstallConfig(source, invocation);
  log('info', 'Consuming Install Config from target directory');
  if (saved && JSON.stringify(saved.config) === JSON.stringify(config)) return saved;
  if (folders.some((folder) => Object.keys(readManifests(dir, folder)).length > 0)) {
    log('warning', 'Discarding the manifests that were provided in the target directory: their dependencies are dirty');
  }
  return { config, identity: await newIdentity(config) };
}

function finish({ dir }: Invocation, state: State, files: Files): void {
  writeFiles(dir, { ...files, [stateFile]: JSON.stringify(state, null, 4) });
  rmSync(join(dir, configFile), { force: true });
}

async function newIdentity(config: InstallConfig): Promise<Identity> {
  const base = config.metadata.name
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 21)
    .replace(/-$/, '');
  const rootCa = await newAuthority('root-ca', tenYears);
  const hosts = [`api-int.${domainOf(config)}`];
  return {
    uuid: randomUUID(),
    infraId: `${base}-${randomLetters(5)}`,
    rootCa,
    machineConfigServer: await newServer(rootCa, 'CN=system:machine-config-server', hosts, tenYears),
    kubeadminPassword: Array.from({ length: 4 }, () => randomLetters(5)).join('-'),
  };
}
