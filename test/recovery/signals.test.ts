import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { birthOf, isRunning } from '../../dist/src/processes.js';
import { inScratchFolder, removeAbandonedScratch } from '../../dist/src/scratch.js';
import { lifeOf } from '../../dist/src/state/holder.js';
import { InstallDir, newFolder, root } from '../support/install-dir.ts';
import { send, stillRunning } from '../support/process-list.ts';
import { engineWith, eventually, locksIn } from './support.ts';

test('however many signals reach the process group, Terraform gets one SIGINT and is waited for', async () => {
  const engine = engineWith(`
    trap 'echo INT >> "$HERE/signals"' INT; trap 'echo TERM >> "$HERE/signals"' TERM
    echo $$ > "$HERE/draft"; mv "$HERE/draft" "$HERE/pid"
    while [ -d "$HERE" ] && [ ! -e "$HERE/finish" ]; do sleep 0.05; done; exit 1`);
  const dir = InstallDir.fromFixture();
  const run = dir.run(`create cluster --stage iam --engine ${engine.path}`, { detached: true });
  let said = '';
  run.stderr.on('data', (chunk) => (said += chunk));
  await eventually(() => engine.has('pid')).toBe(true);

  for (const [index, signal] of ['SIGINT', 'SIGINT', 'SIGTERM'].entries()) {
    process.kill(-run.pid, signal);
    await eventually(() => said.match(/Terraform (has saved|to save)/g)?.length).toBe(index + 1);
  }
  await eventually(() => engine.has('signals')).toBe(true);
  expect(locksIn(dir)).toEqual(['iam.json']);
  writeFileSync(engine.file('finish'), '');

  expect((await run).exitCode).toBe(8);
  expect(said).toContain('iam: interrupted');
  expect(readFileSync(engine.file('signals'), 'utf8')).toBe('INT\n');
  expect(stillRunning([Number(readFileSync(engine.file('pid'), 'utf8'))])).toEqual([]);
  expect(locksIn(dir)).toEqual([]);
});

/** Runs a shell script as Terraform, in a process that kills itself at the given moment. */
function killedRun(temporary, script, moment) {
  const code = `
    import { writeFileSync } from 'node:fs';
    import { inScratchFolder } from '${root}/dist/src/scratch.js';
    import { runTerraform } from '${root}/dist/src/terraform/process.js';
    const die = () => process.kill(process.pid, 'SIGKILL');
    await inScratchFolder((cwd) => runTerraform({
      file: '/bin/sh', args: ['-c', ${JSON.stringify(script)}], cwd, env: process.env, signal: new AbortController().signal,
      async onSpawn(pid) { writeFileSync('${temporary}/pid', String(pid)); ${moment === 'before the lock' ? 'die();' : ''} },
      onLine: die,
    }));`;
  return execa(process.execPath, ['--input-type=module', '-e', code], { env: { TMPDIR: temporary }, reject: false });
}
const pidIn = (folder) => Number(readFileSync(join(folder, 'pid'), 'utf8'));

test('a Terraform that no lock names yet never begins if we are killed', async () => {
  const temporary = newFolder();
  expect((await killedRun(temporary, 'touch "$TMPDIR/began"', 'before the lock')).signal).toBe('SIGKILL');
  await eventually(() => stillRunning([pidIn(temporary)])).toEqual([]);
  expect(existsSync(join(temporary, 'began'))).toBe(false);
});

test("a killed run's scratch folder goes once its Terraform has ended, and no other folder does", async () => {
  const temporary = newFolder();
  vi.stubEnv('TMPDIR', temporary);
  onTestFinished(() => void vi.unstubAllEnvs());
  await killedRun(temporary, 'echo working; exec sleep 600', 'at its first line');
  const orphan = pidIn(temporary);
  mkdirSync(join(temporary, 'installer-notes'));

  await inScratchFolder(async (ours) => {
    await removeAbandonedScratch();
    const whileWorking = readdirSync(temporary);
    send(orphan, 'SIGKILL');
    expect(whileWorking).toHaveLength(4);
    await eventually(() => stillRunning([orphan])).toEqual([]);
    await removeAbandonedScratch();
    expect(readdirSync(temporary).sort()).toEqual([basename(ours), 'installer-notes', 'pid'].sort());
  });
});

test('neither a zombie nor a later process with the same ID holds a lock', async () => {
  // The shell becomes a program that never reaps the child.
  const parent = execa('sh', ['-c', 'sleep 600 >/dev/null 2>&1 & echo $!; exec sleep 600'], { reject: false });
  onTestFinished(() => void parent.kill());
  const pid = Number(await new Promise((resolve) => parent.stdout.once('data', resolve)));
  const holder = { id: 'other', host: hostname(), since: '', pid, birth: birthOf(pid) };
  const lives = [
    holder,
    { ...holder, birth: 'earlier' },
    { ...holder, birth: 'earlier', terraformPid: pid, terraformBirth: birthOf(pid) },
    { ...holder, birth: 'earlier', terraformPid: pid, terraformBirth: 'earlier' },
  ].map(lifeOf);
  process.kill(pid, 'SIGKILL');
  expect(lives).toEqual(['alive', 'dead', 'orphan', 'dead']);
  await eventually(() => isRunning(pid)).toBe(false);
  expect(lifeOf(holder)).toBe('dead');
});
