import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { InstallDir, installer, root } from '../support/install-dir.ts';

const readme = readFileSync(join(root, 'README.md'), 'utf8');
const blocks = [...readme.matchAll(/```sh\n(.*?)```/gs)].map(([, block]) => block.trim().split('\n'));
const installerBlocks = blocks.filter(([first]) => first.startsWith('installer '));

test("the README's commands work as written, in a directory that is a sandbox", async () => {
  const dir = InstallDir.fromFixture();
  await dir.ok('create manifests');
  expect(installerBlocks).toHaveLength(2);
  // The stages first, so that the first block's create has a cluster to find, and its destroy ends the test.
  for (const line of installerBlocks.toReversed().flat()) {
    const [, ...args] = line.split(' ').map((word) => (word === 'mycluster' ? dir.path : word));
    const { exitCode, all } = await installer(args);
    expect(exitCode, `${line}\n${all}`).toBe(0);
  }
  expect(await dir.names('ibm_pi_instance')).toEqual([]);
});

test("CI runs the README's npm commands", () => {
  const ci = readFileSync(join(root, '.ci/run'), 'utf8');
  const commands = blocks.flat().flatMap((line) => line.match(/npm (ci|test|run \S+)/g) ?? []);
  expect(commands).toContain('npm test');
  for (const command of commands) expect(ci).toMatch(new RegExp(`^( +|step )${command}$`, 'm'));
});

test('every link between the pages leads somewhere', () => {
  const pages = ['README.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)];
  const broken = pages
    .filter((page) => page.endsWith('.md'))
    .flatMap((page) =>
      [...readFileSync(join(root, page), 'utf8').matchAll(/\]\((?!https:|#)([^)#]+)/g)]
        .filter(([, target]) => !existsSync(join(root, dirname(page), target)))
        .map(([, target]) => `${page}: ${target}`),
    );
  expect(broken).toEqual([]);
});
