import { once } from 'node:events';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { blocksIn } from '../support/export-note.ts';
import { InstallDir, newFolder } from '../support/install-dir.ts';
import { asArtifact } from '../support/trees.ts';

const isExternal = ({ tags }) => tags.includes('installer.resource-owner:external');

test('no two stacks of an export share an output, and it overwrites only its own', async () => {
  const dir = InstallDir.fromFixture();
  const out = newFolder();
  await dir.ok(`synth --out ${out}`);
  const stacks = [...readFileSync(join(out, 'README.md'), 'utf8').matchAll(/^## ([a-z-]+)$/gm)].map(([, name]) => name);
  const outputs = stacks.flatMap((name) =>
    Object.keys(JSON.parse(readFileSync(join(out, name, 'main.tf.json'), 'utf8')).output ?? {}),
  );
  expect(stacks).toHaveLength(10);
  expect(outputs).toEqual([...new Set(outputs)]);
  writeFileSync(join(out, 'README.md'), 'Ours');
  expect((await dir.expect(3, `synth --out ${out}`)).stderr).toContain('is not from an export of this cluster');
});

test('another team applies network and security by the note, and the installer does the rest', {
  timeout: 900_000,
}, async () => {
  const dir = InstallDir.fromFixture();
  const out = newFolder();
  await dir.ok(`synth --stage network --stage security --out ${out}`);
  const note = readFileSync(join(out, 'README.md'), 'utf8');
  // The router is slow enough that a network made without the note's wait would fail.
  dir.setFaults({ latencies: [{ operation: 'per.active', seconds: 4000 }] });

  const serving = dir.run('sandbox serve');
  const [exports] = await once(serving.stdout, 'data');
  const script = [exports, ...blocksIn(note, 'sh')].join('\n');
  const env = { PATH: process.env.PATH, HOME: newFolder(), TF_CLI_ARGS_apply: '-auto-approve' };
  await execa('sh', ['-ec', script], { cwd: out, env, extendEnv: false, stdin: 'ignore' });
  serving.kill();
  await serving;
  const theirs = await dir.inventory();
  expect(theirs.filter(isExternal).map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(['ibm_is_vpc', 'ibm_is_security_group']),
  );

  for (const stack of ['workspace', 'image', 'network', 'security'])
    cpSync(join(out, `${stack}.json`), dir.file(`${stack}.json`));
  dir.write('installer.yaml', blocksIn(note, 'yaml')[0]);
  const right = dir.read('network.json');
  const edited = (changes) => JSON.stringify({ ...JSON.parse(right), ...changes });
  for (const [command, content, message] of [
    [
      'create cluster',
      edited({ vpc_name: { value: 'shared-vpc' } }),
      'vpc_name is shared-vpc, and the manifests ask for',
    ],
    [
      'plan',
      edited({ subnet_ids: { value: 'one' }, dhcp_id: undefined }),
      /subnet_ids: .*array.*\n.*dhcp_id is missing/,
    ],
    ['plan', 'vpc_id = "x"', 'is not what `terraform output -json` prints'],
  ]) {
    dir.write('network.json', content);
    expect((await dir.expect(3, command)).stderr).toMatch(message);
  }
  dir.write('network.json', right);
  expect(await dir.inventory()).toEqual(theirs);

  const { stdout } = await dir.expect(2, 'plan --stage security,post-bootstrap');
  expect(stdout).toContain('security (stage security): made by someone else\nload-balancers (stage post-bootstrap):\n');
  await dir.ok('create cluster');

  // A later job needs neither the files nor the setting.
  const later = asArtifact(dir);
  later.write('installer.yaml', '');
  expect((await later.json('status')).stages).toContainEqual({ name: 'network', status: 'external' });
  expect((await later.expect(3, 'destroy cluster --stage security')).stderr).toContain('we never destroy that');
  const { stderr } = await later.ok('destroy cluster');
  // In someone else's workspace nothing shows whose a detached volume is, so it is named and kept.
  expect((await dir.inventory()).filter(({ name }) => !stderr.includes(`kept ibm_pi_volume ${name}`))).toEqual(theirs);
});
