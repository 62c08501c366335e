import { readdirSync } from 'node:fs';
import { list } from 'tar';

export const bundlesIn = (dir) =>
  readdirSync(dir.path)
    .filter((name) => name.startsWith('log-bundle-'))
    .sort();

/** The newest bundle's files, in their order. */
export function lastBundle(dir) {
  const files = {};
  list({
    file: dir.file(bundlesIn(dir).at(-1)),
    sync: true,
    onReadEntry(entry) {
      const name = entry.path.replace(/^[^/]+\//, '');
      files[name] = Buffer.alloc(0);
      entry.on('data', (chunk) => (files[name] = Buffer.concat([files[name], chunk])));
    },
  });
  return files;
}
