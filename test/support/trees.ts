import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { InstallDir } from './install-dir.ts';

/** Every regular file below a folder, by relative path, with its mode and its bytes. */
export function treeOf(folder) {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(
    paths.map((path) => [
      relative(folder, path),
      { mode: statSync(path).mode & 0o777, text: readFileSync(path, 'latin1') },
    ]),
  );
}

/** What the next CI job gets: no dotfiles, modes, links or empty folders, at another path. The account stays put. */
export function asArtifact(dir) {
  const copy = new InstallDir(undefined, dir.sandboxDir);
  for (const [path, { text }] of Object.entries(treeOf(dir.path))) {
    if (/(^|\/)\.|^sandbox\//.test(path)) continue;
    mkdirSync(dirname(copy.file(path)), { recursive: true });
    writeFileSync(copy.file(path), text, { encoding: 'latin1', mode: 0o644 });
  }
  return copy;
}
