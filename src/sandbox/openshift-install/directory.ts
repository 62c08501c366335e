import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Files } from './assets.js';

export function readIfThere(dir: string, name: string): string | undefined {
  return existsSync(join(dir, name)) ? readFileSync(join(dir, name), 'utf8') : undefined;
}

/** Like upstream, this passes over subfolders and other extensions without a word. */
export function readManifests(dir: string, folder: string): Files {
  const names = existsSync(join(dir, folder)) ? readdirSync(join(dir, folder)) : [];
  const paths = names.filter((name) => /\.(ya?ml|json)$/.test(name)).map((name) => `${folder}/${name}`);
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(dir, path), 'utf8')]));
}

export function writeFiles(dir: string, files: Files): void {
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true, mode: 0o750 });
    writeFileSync(join(dir, path), contents, { mode: 0o640 });
  }
}

export function consumeManifests(dir: string, folder: string): void {
  for (const path of Object.keys(readManifests(dir, folder))) rmSync(join(dir, path));
  if (existsSync(join(dir, folder)) && readdirSync(join(dir, folder)).length === 0) rmdirSync(join(dir, folder));
}
