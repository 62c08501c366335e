import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import * as z from 'zod';
import type { CommonConfig } from '../config/types.js';
import { ExitCode, InstallerError, listed } from '../errors.js';
import { oncePer } from '../once.js';
import type { ClusterState } from '../state/cluster-state.js';
import { readJson } from '../state/read-json.js';
import { differingPaths, type Files, loadBundle, readFiles, saveBundle, selectFiles, writeFiles } from './files.js';
import { ignitionHash, parseIgnition } from './ignition.js';
import {
  accessFiles,
  assetKeys,
  ignitionFiles,
  kubeconfigFile,
  manifestFolders,
  originalHashOf,
  programState,
} from './layout.js';
import { infraIdIn, infrastructurePath } from './manifests.js';
import type { OpenShiftInstall } from './program.js';
import { findReadyMade, type ReadyMade, refuseIfUnusable } from './ready-made.js';
import type { AssetRules } from './rules.js';

export interface AssetsOptions<Facts> {
  dir: string;
  state: ClusterState;
  config: CommonConfig;
  /** The text of `config`, as the store is to keep it. */
  configSource: Buffer;
  program: OpenShiftInstall;
  rules: AssetRules<Facts>;
}

/** A cluster's manifests and Ignition: made once, kept in the store, and open to the user's edits in the directory. */
export class Assets<Facts = unknown> {
  constructor(private readonly options: AssetsOptions<Facts>) {}

  /** Makes the manifests, or takes the user's, and so fixes the infrastructure ID. Later calls take in edits. */
  async ensureManifests(): Promise<Files> {
    const { state } = this.options;
    if (!(await state.identity())) await this.start();
    const stored = await this.storedManifests();
    const { manifests, ignition } = await this.withUsersWork(stored);
    if (manifests === stored) return stored;
    // An edit that cannot be used must not outlive its file.
    await this.factsIn(manifests);
    await saveBundle(state.store, assetKeys.manifests, manifests);
    if (ignition) await saveBundle(state.store, assetKeys.ignition, ignition);
    return manifests;
  }

  /** The manifests as they stand, if there are any. Changes nothing. */
  async peekManifests(): Promise<Files | undefined> {
    const { state, dir } = this.options;
    const assets = (await state.identity()) ? this.withUsersWork(await this.storedManifests()) : findReadyMade(dir);
    return (await assets)?.manifests;
  }

  readonly factsIn = oncePer(async (manifests: Files): Promise<Facts> => {
    const { state, program, rules } = this.options;
    const stream = (await readJson(state.store, assetKeys.stream, z.unknown())) ?? JSON.parse(await program.stream());
    return rules.readFacts(manifests, stream);
  });

  async peekFacts(): Promise<Facts | undefined> {
    const manifests = await this.peekManifests();
    return manifests && this.factsIn(manifests);
  }

  /** Keeps what has changed in the config, of the little that may. */
  async saveConfig(): Promise<void> {
    const { state, configSource } = this.options;
    if (!(await state.store.read(assetKeys.config))?.equals(configSource))
      await state.store.write(assetKeys.config, configSource);
  }

  /** Ignition as it stands, with the user's edits, if there is any. Changes nothing. */
  async peekIgnition(): Promise<Files | undefined> {
    const { dir } = this.options;
    const stored = await this.ignition();
    return stored
      ? new Map([...stored, ...(await readFiles(dir, ignitionFiles))])
      : (await findReadyMade(dir))?.ignition;
  }

  ignition(): Promise<Files | undefined> {
    return loadBundle(this.options.state.store, assetKeys.ignition);
  }

  /** Makes Ignition from the manifests. Later calls take in edits, but for those to the files `inUse`. */
  async ensureIgnition({ inUse }: { inUse: readonly string[] }): Promise<Files> {
    const { dir, state } = this.options;
    const stored = await this.ignition();
    const ignition = new Map([
      ...(stored ?? (await this.makeIgnition())),
      ...(stored ? await readFiles(dir, ignitionFiles) : []),
    ]);
    const changed = differingPaths(stored ?? new Map(), ignition);
    const tooLate = stored ? changed.filter((name) => inUse.includes(name)) : [];
    if (tooLate.length) {
      throw new InstallerError(ExitCode.config, `${tooLate.join(', ')} changed after machines were given it.`, {
        next: 'Undo the change, or remove the file from the directory. A machine reads its Ignition only once.',
      });
    }
    for (const [name, content] of selectFiles(selectFiles(ignition, changed), ignitionFiles))
      parseIgnition(join(dir, name), content);
    if (changed.length) await saveBundle(state.store, assetKeys.ignition, ignition);
    await layOut(dir, ignition, accessFiles);
    return ignition;
  }

  async kubeconfig(): Promise<string | undefined> {
    return (await this.ignition())?.get(kubeconfigFile)?.toString();
  }

  async saveKubeconfig(text: string): Promise<void> {
    const { dir, state } = this.options;
    const changed = new Map([[kubeconfigFile, Buffer.from(text)]]);
    await writeFiles(dir, changed);
    await saveBundle(state.store, assetKeys.ignition, new Map([...((await this.ignition()) ?? []), ...changed]));
  }

  /** Refuses an openshift-install other than the one that made the manifests, while there is still work for it. */
  async checkProgram(): Promise<void> {
    if (!(await this.options.state.store.read(assetKeys.ignition))) await this.checkRelease();
  }

  private async checkRelease(): Promise<void> {
    const { state, program } = this.options;
    const [identity, release] = await Promise.all([state.identity(), program.release()]);
    if (!identity || release === identity.release) return;
    throw new InstallerError(
      ExitCode.config,
      `The manifests were made by openshift-install ${identity.release}, and this one is ${release}.`,
      {
        next: `Pass ${identity.release} with --openshift-install, or start again with \`installer destroy cluster\`.`,
      },
    );
  }

  private async start(): Promise<void> {
    const { dir, state, configSource, program, rules } = this.options;
    const { store } = state;
    const readyMade = await findReadyMade(dir);
    if (readyMade) refuseIfUnusable(dir, readyMade, rules);
    const release = await program.release();
    const [made, stream] = await Promise.all([readyMade?.manifests ?? this.makeManifests(), program.stream()]);
    const facts = rules.readFacts(made, JSON.parse(stream));
    const manifests = rules.adjust?.(made, facts, { inIgnition: Boolean(readyMade?.ignition) }) ?? made;
    // Copies in the directory would otherwise count as edits that undo this.
    const stale = [...(await readFiles(dir, differingPaths(made, manifests))).keys()];
    await Promise.all(stale.filter((path) => !manifests.has(path)).map((path) => rm(join(dir, path))));
    await writeFiles(dir, selectFiles(manifests, stale));

    await store.write(assetKeys.config, configSource);
    await store.write(assetKeys.stream, stream);
    await saveBundle(store, assetKeys.manifests, manifests);
    if (readyMade?.ignition) await saveBundle(store, assetKeys.ignition, readyMade.ignition);
    else await store.remove(assetKeys.ignition);
    await state.createIdentity({ infraId: infraIdIn(manifests), release });
  }

  private async makeManifests(): Promise<Files> {
    const { dir, config, program, rules } = this.options;
    // YAML 1.1, which Go reads, takes words such as `on` for booleans unless they are quoted.
    const text = stringify((await rules.document?.()) ?? config.document, { version: '1.1' });
    const inputs = new Map([['install-config.yaml', Buffer.from(text)]]);
    const made = await program.create('manifests', inputs, [...manifestFolders, programState]);
    // A manifests folder without openshift-install's own holds additions that the user prepared.
    return new Map([...made, ...(await readFiles(dir, manifestFolders))]);
  }

  private async storedManifests(): Promise<Files> {
    const { store } = this.options.state;
    const manifests = await loadBundle(store, assetKeys.manifests);
    if (manifests) return manifests;
    throw new InstallerError(ExitCode.other, `${store.location}/${assetKeys.manifests} is missing.`, {
      next: 'Restore it from a copy, or start again with `installer destroy cluster`.',
    });
  }

  /** The user may make Ignition themselves after the first stages. Until then, they may edit the manifests. */
  private async withUsersWork(stored: Files): Promise<ReadyMade> {
    const { dir, state } = this.options;
    const readyMade = (await state.store.read(assetKeys.ignition)) ? undefined : await findReadyMade(dir);
    if (!readyMade?.ignition) return { manifests: await this.withEdits(stored) };
    await this.refuseIfForeign(readyMade.manifests);
    refuseIfUnusable(dir, readyMade, this.options.rules);
    return readyMade;
  }

  private async refuseIfForeign(manifests: Files): Promise<void> {
    const { dir, state } = this.options;
    const { infraId } = await state.requireIdentity();
    if (infraIdIn(manifests) === infraId) return;
    throw new InstallerError(
      ExitCode.config,
      `The assets in ${dir} are those of ${infraIdIn(manifests)}, and this cluster is ${infraId}.`,
      { next: 'Move them to a directory of their own.' },
    );
  }

  /** `stored` itself if the directory has no edits. */
  private async withEdits(stored: Files): Promise<Files> {
    const { dir, state } = this.options;
    const inDirectory = await readFiles(dir, manifestFolders);
    // Where the manifests are laid out, a file that is missing from a folder was deleted on purpose.
    const laidOut = inDirectory.has(infrastructurePath)
      ? manifestFolders.filter((folder) => selectFiles(inDirectory, [folder]).size > 0)
      : [];
    const replaced = selectFiles(stored, laidOut);
    const manifests = new Map([...[...stored].filter(([path]) => !replaced.has(path)), ...inDirectory]);
    const changed = differingPaths(stored, manifests);
    if (changed.length === 0) return stored;
    await this.refuseIfForeign(manifests);
    if (await state.store.read(assetKeys.ignition)) {
      throw new InstallerError(
        ExitCode.config,
        listed('These manifests changed after Ignition was made, so the cluster would never see it:', changed),
        {
          next: 'Undo the change or remove the two folders, and apply it with `oc` once the cluster runs.',
        },
      );
    }
    return manifests;
  }

  /** Stores nothing. Each call gives new certificates under the same infrastructure ID. */
  async makeIgnition(): Promise<Files> {
    const { program, rules } = this.options;
    await this.checkRelease();
    const manifests = await this.storedManifests();
    const results = [...ignitionFiles, ...accessFiles];
    const made = await program.create('ignition-configs', (await rules.forIgnition?.(manifests)) ?? manifests, results);
    for (const [name, content] of selectFiles(made, ignitionFiles))
      made.set(originalHashOf(name), Buffer.from(ignitionHash(content)));
    return made;
  }
}

/** Puts stored files in the directory. One that is there already stays, as the user may have edited it. */
export async function layOut(dir: string, files: Files, names: readonly string[]): Promise<void> {
  const present = await readFiles(dir, names);
  await writeFiles(dir, new Map([...selectFiles(files, names)].filter(([path]) => !present.has(path))));
}
