import assert from 'node:assert/strict';
import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import writeFileAtomic from 'write-file-atomic';
import { connectSandbox, stopSandbox } from '../../dist/src/sandbox/host/client.js';
import { inTables } from '../support/account.ts';
import { childrenOf, send, stillRunning } from '../support/process-list.ts';

const root = join(import.meta.dirname, '../..');
const speed = 4000;
/** Only a run that hangs takes this long. */
const longestRunMs = 20 * 60_000;

/** An install directory, its sandbox and its temporary files, in one folder, and the means to disturb them. */
export class Rig {
  sandbox;

  constructor(folder, platform, engine) {
    Object.assign(this, { folder, platform, engine });
    cpSync(join(root, 'fixtures', platform.fixture), this.file(''), { recursive: true });
    mkdirSync(join(folder, 'tmp'));
  }

  file = (name) => join(this.folder, 'cluster', name);
  list = (name) => (existsSync(this.file(name)) ? readdirSync(this.file(name)) : []);
  note = (line) => appendFileSync(join(this.folder, 'chaos.log'), `${line}\n`);
  setFaults = (faults) => writeFileAtomic.sync(this.file('sandbox/faults.json'), JSON.stringify(faults));

  async connect() {
    this.sandbox = await connectSandbox({ dir: this.file('sandbox'), speed });
  }

  async behindItsBack(change) {
    this.sandbox.release();
    await inTables(this.file('sandbox'), change);
    await this.connect();
  }

  async close() {
    this.sandbox?.release();
    await stopSandbox(this.file('sandbox'));
  }

  start(command) {
    this.note(`$ installer ${command}`);
    const flags = ['--dir', this.file(''), '--sandbox', '--engine', this.engine, '--json', '--log-level', 'debug'];
    return execa(process.execPath, [join(root, 'dist/src/cli/main.cjs'), ...command.split(' '), ...flags], {
      env: { HOME: this.folder, TMPDIR: join(this.folder, 'tmp'), PATH: process.env.PATH },
      extendEnv: false,
      stdin: 'ignore',
      reject: false,
      timeout: longestRunMs,
    });
  }

  /** Runs a command to its end, or to the kill that `isTime` calls for at one of its events. */
  async run(command, kill = undefined) {
    const child = this.start(command);
    const events = [];
    let killing: Promise<unknown> | undefined;
    for await (const line of child) {
      const event = JSON.parse(line);
      events.push(event);
      if (!killing && kill?.isTime(event)) killing = this.kill(child, kill);
    }
    const { exitCode, stderr, timedOut } = await child;
    const killed = await killing;
    this.note(`exit ${exitCode} ${stderr}`);
    if (timedOut) throw new Error(`${command} hangs`);
    return { exitCode, stderr, events, killed };
  }

  /** Runs a command that must succeed, and returns its events. */
  async ok(command) {
    const { exitCode, stderr, events } = await this.run(command);
    assert.equal(exitCode, 0, stderr);
    return events;
  }

  private async kill(child, { how, afterMs }) {
    await sleep(afterMs);
    // Stopped, it starts no child between the listing and the kill.
    if (!child.kill('SIGSTOP')) return undefined;
    const children = childrenOf(child.pid);
    this.note(`kill: ${how}`);
    child.kill(how.startsWith('SIG') ? how : 'SIGKILL');
    child.kill('SIGCONT');
    if (how === 'installer and Terraform' || how === 'everything') for (const pid of children) send(pid, 'SIGKILL');
    if (how === 'everything') {
      send(this.sandbox.pid, 'SIGKILL');
      await this.sandbox.closed;
      await this.connect();
    }
    return { how, survivors: () => stillRunning(children) };
  }

  /** Damages one stack's state, if there is any. */
  damage({ how, pick }) {
    const stateOf = (stack) => this.file(`state/stacks/${stack}/terraform.tfstate`);
    const stacks = this.list('state/stacks').filter((stack) => existsSync(stateOf(stack)));
    const stack = stacks[pick % stacks.length];
    if (!stack) return;
    this.note(`damage: ${how} ${stack}`);
    if (how === 'truncate') truncateSync(stateOf(stack), statSync(stateOf(stack)).size >> 1);
    else rmSync(stateOf(stack));
    if (how === 'lose with its record') rmSync(this.file(`state/steps/${stack}.json`), { force: true });
  }
}
