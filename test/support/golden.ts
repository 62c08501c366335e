import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { openSite } from '../../dist/src/cli/site.js';
import { desiredOf } from '../../dist/src/engine/stack/desired.js';
import { isStack } from '../../dist/src/engine/steps.js';
import { readValues } from '../../dist/src/engine/values.js';
import { toJson } from '../../dist/src/json.js';
import { enginePath } from './engine.ts';
import { InstallDir, newFolder, root } from './install-dir.ts';

/**
 * Compares a fixture's stacks with fixtures/golden/<fixture>/, and has Terraform validate them. UPDATE_GOLDEN=1 writes
 * the files first. `env` is for openshift-install. Returns the stacks by name.
 */
export async function expectGoldenStacks(fixture, { env = {} } = {}) {
  const dir = InstallDir.fromFixture(fixture);
  const files = await stacksIn(dir, env);
  const folder = join(root, 'fixtures/golden', fixture);
  if (process.env.UPDATE_GOLDEN) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    for (const [name, text] of files) writeFileSync(join(folder, name), text);
  }

  const hint = 'If the change is meant, run `npm run golden`';
  expect([...files.keys()].sort(), hint).toEqual(readdirSync(folder).sort());
  for (const [name, text] of files) expect(text, `${name}. ${hint}`).toBe(readFileSync(join(folder, name), 'utf8'));
  await dir.withSandbox(async ({ terraformEnv }) => {
    for (const [name, text] of files) expect(await diagnosticsOf(text, terraformEnv), name).toEqual([]);
  });
  return Object.fromEntries([...files].map(([name, text]) => [name.replace('.tf.json', ''), JSON.parse(text)]));
}

/** The stacks as `create cluster` would apply them, which differs from an export in who keeps the tags. */
async function stacksIn(dir, env) {
  // This makes the manifests, and looks up what the config borrows.
  await dir.ok(['synth', '--out', newFolder()], { env });
  const reporter = new Proxy({}, { get: () => () => undefined });
  const site = await openSite({ options: { dir: dir.path }, reporter, signal: new AbortController().signal }, 'read');
  const steady = withSteadyIds(dir.infraId());
  const files = new Map();
  for (const stack of site.ownPlatform.steps.filter(isStack)) {
    const { configuration } = await desiredOf(site, stack, await readValues(site, stack.shapedBy));
    // Nobody could read the diff of an encoded file, and what is in it has tests of its own.
    files.set(`${stack.name}.tf.json`, steady(toJson(configuration)).replace(/[\w+/=]{2000,}/g, '<encoded>'));
  }
  return files;
}

/** Fixes the infrastructure ID, and numbers the account's random IDs in their own shape. */
function withSteadyIds(infraId) {
  const seen = [];
  const numbered = (id) => {
    if (!seen.includes(id)) seen.push(id);
    return id.replace(/\w/g, '0').replace(/..$/, String(seen.indexOf(id) + 1).padStart(2, '0'));
  };
  return (text) =>
    text
      .replaceAll(infraId, infraId.replace(/.{5}$/, 'xxxxx'))
      .replace(/\b[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}\b/g, numbered);
}

/** An attached provider needs no `init`. */
export async function diagnosticsOf(text, terraformEnv) {
  const cwd = newFolder();
  writeFileSync(join(cwd, 'main.tf.json'), text);
  const { stdout, stderr } = await execa(enginePath(), ['validate', '-json'], {
    cwd,
    env: { ...terraformEnv, HOME: cwd, CHECKPOINT_DISABLE: '1' },
    extendEnv: false,
    reject: false,
  });
  expect(stdout, stderr).toContain('"diagnostics"');
  return JSON.parse(stdout).diagnostics;
}
