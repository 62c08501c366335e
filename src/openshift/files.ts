import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { ExitCode, InstallerError } from '../errors.js';
import { filesBelow, ifPresent, writePrivate } from '../files.js';
import { parseStored } from '../state/read-json.js';
import type { Store } from '../state/store.js';

/** Contents by relative path. */
export type Files = Map<string, Buffer>;

const largestMiB = 64;

/** Reads the named files, and the folders whose names end in a slash. What is not there is left out. */
export async function readFiles(root: string, names: readonly string[]): Promise<Files> {
  const paths = await Promise.all(names.map((name) => (name.endsWith('/') ? filesBelow(root, name) : [name])));
  const files: Files = new Map();
  for (const path of paths.flat()) {
    const size = (await ifPresent(stat(join(root, path))))?.size;
    if (size === undefined) continue;
    if (size > largestMiB * 2 ** 20) {
      throw new InstallerError(ExitCode.config, `${join(root, path)} is larger than the limit of ${largestMiB} MiB.`);
    }
    files.set(path, await readFile(join(root, path)));
  }
  return files;
}

export async function writeFiles(root: string, files: Files): Promise<void> {
  await Promise.all([...files].map(([path, content]) => writePrivate(join(root, path), content)));
}

export function selectFiles(files: Files, names: readonly string[]): Files {
  return new Map(
    [...files].filter(([path]) => names.some((name) => (name.endsWith('/') ? path.startsWith(name) : path === name))),
  );
}

export function differingPaths(before: Files, after: Files): string[] {
  const isSame = (path: string): boolean => {
    const [old, current] = [before.get(path), after.get(path)];
    return old !== undefined && current !== undefined && old.equals(current);
  };
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) => !isSame(path));
}

const bundleSchema = z.record(
  z.string().refine((path) => !path.split('/').includes('..')),
  z.string(),
);

const decoded = new Map<string, { content: Buffer; files: Files }>();

/**
 * Several files under one key, so that they are replaced together and dotfiles survive a CI artifact. Another process
 * may replace them, so every call reads, but the same content gives the same `Files`.
 */
export async function loadBundle(store: Store, key: string): Promise<Files | undefined> {
  const content = await store.read(key);
  if (!content) return undefined;
  const last = decoded.get(key);
  if (last?.content.equals(content)) return last.files;
  const entries = Object.entries(parseStored(store, key, content, bundleSchema));
  const files = new Map(entries.map(([path, text]) => [path, Buffer.from(text, 'base64')]));
  decoded.set(key, { content, files });
  return files;
}

export function saveBundle(store: Store, key: string, files: Files): Promise<void> {
  return store.write(
    key,
    JSON.stringify(Object.fromEntries([...files].map(([path, content]) => [path, content.toString('base64')]))),
  );
}
