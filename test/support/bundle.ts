import { readdirSync } from 'node:fs';
import { list } from 'tar';

export const bundlesIn = (dir) =>
  readdirSync(dir.path)
    .filter((name) => name.startsWith('log-bundle-'))
    .sort();

/** The newest bundle's files, in their order. */
export async function lastBundle(dir) {
  const files = {};
  await list({
    file: dir.file(bundlesIn(dir).at(-1)),
    onReadEntry: (entry) => entry.concat().then((content) => (files[entry.path.replace(/^[^/]+\//, '')] = content)),
  });
  return files;
}
