import { readdirSync, readFileSync } from 'node:fs';
import { entriesSync } from 'tar';

export const bundlesIn = (dir) =>
  readdirSync(dir.path)
    .filter((name) => name.startsWith('log-bundle-'))
    .sort();

/** The newest bundle's files, in their order. */
export function lastBundle(dir) {
  const entries = entriesSync(readFileSync(dir.file(bundlesIn(dir).at(-1))));
  return Object.fromEntries(
    Array.from(entries, (entry) => [entry.path.replace(/^[^/]+\//, ''), Buffer.from(entry.bytes())]),
  );
}
