import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../package.json' with { type: 'json' };
import { root } from './support/install-dir.ts';

const buildScripts = ['src/bindings/generate.ts', 'src/cli/bundle.ts'];
const sourcesIn = (...folders) =>
  folders
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((path) => join(folder, path)))
    .filter((path) => path.endsWith('.ts'));

function packagesIn(paths) {
  const imports = /(?:^(?:import|export|\}) [^\n]*?from |^import |\bimport\(\s*)['"]((?:@[\w-]+\/)?\w[\w.:-]*)/gm;
  const names = paths.flatMap((path) => [...readFileSync(join(root, path), 'utf8').matchAll(imports)]);
  return [...new Set(names.map(([, name]) => name))].filter((name) => !isBuiltin(name)).sort();
}

test('the dependencies are exactly what the program imports', () => {
  const imported = packagesIn(sourcesIn('src', 'stages').filter((path) => !buildScripts.includes(path)));
  expect(Object.keys(manifest.dependencies).sort()).toEqual(imported);
});

test('every development dependency is in use', () => {
  const runByScripts = ['@biomejs/biome', 'typescript', 'node'];
  const used = [...runByScripts, ...packagesIn(sourcesIn('src', 'stages', 'test', 'bench'))];
  expect(Object.keys(manifest.devDependencies).filter((name) => !used.includes(name.replace('@types/', '')))).toEqual(
    [],
  );
});
