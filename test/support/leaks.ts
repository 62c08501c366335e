import { chmodSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { enginePath } from './engine.ts';

/** A text with all that its base64 runs decode to, from each alignment and at any depth. */
export function decodings(text, depth = 3) {
  const runs = depth ? (text.match(/[\w+/-]{20,}/g) ?? []) : [];
  const decoded = runs.flatMap((run) =>
    [0, 1, 2, 3].map((skip) => Buffer.from(run.slice(skip), 'base64').toString('latin1')),
  );
  return decoded.length ? [text, ...decodings(decoded.join('\n'), depth - 1)] : [text];
}

/** The files below a folder, with plans unzipped. */
export function contentsOf(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.flatMap(({ parentPath, name }) => {
    const [path, bytes] = [join(parentPath, name), readFileSync(join(parentPath, name))];
    const parts = name.endsWith('.tfplan') ? Object.values(unzipSync(bytes)) : [bytes];
    return parts.map((part) => [path, Buffer.from(part).toString('latin1')]);
  });
}

export function leaks(contents, secrets) {
  const unique = new Map(contents.map(([place, text]) => [text, place]));
  return [...unique].flatMap(([text, place]) => {
    const all = decodings(text).join('\n');
    return Object.keys(secrets).flatMap((name) => (all.includes(secrets[name]) ? [`${name} in ${place}`] : []));
  });
}

/** An engine that keeps its arguments and its folder's files, and then runs the real one. */
export function recordingEngine(dir) {
  const [path, records] = [dir.file('engine'), dir.file('recorded')];
  mkdirSync(records);
  const script = [
    '#!/bin/sh',
    `kept=$(mktemp -d '${records}/run-XXXXXX')`,
    'echo "$@" > "$kept/arguments"',
    `case "$1" in plan|apply) cp ./*.json ./*.tfplan "$kept" 2>/dev/null;; esac`,
    `exec '${enginePath()}' "$@"`,
  ];
  dir.write('engine', script.join('\n'));
  chmodSync(path, 0o755);
  return path;
}
