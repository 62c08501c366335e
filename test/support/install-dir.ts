import { cpSync, existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, inject, onTestFinished } from 'vitest';
import writeFileAtomic from 'write-file-atomic';
import { parseDocument } from 'yaml';
import { connectSandbox, stopSandbox } from '../../dist/src/sandbox/host/client.js';
import { enginePath } from './engine.ts';

export const root = join(import.meta.dirname, '../..');
export const newFolder = () => mkdtempSync(join(inject('runFolder'), 'dir-'));

/** Runs the built command, away from the developer's credentials and caches. */
export function installer(args, { env = {}, ...options } = {}) {
  const home = inject('runFolder');
  // A downloaded engine is in the developer's cache.
  const PATH = `${process.env.PATH}${delimiter}${dirname(enginePath())}`;
  return execa(process.execPath, [join(root, 'dist/src/cli/main.cjs'), ...args], {
    env: { HOME: home, XDG_CACHE_HOME: join(home, 'cache'), PATH, ...env },
    extendEnv: false,
    stdin: 'ignore',
    all: true,
    reject: false,
    ...options,
  });
}

/** An install directory with its sandbox. Commands are given as one string, or as a list if a word has a space. */
export class InstallDir {
  constructor(
    readonly path = newFolder(),
    readonly sandboxDir = join(path, 'sandbox'),
  ) {}

  /** With only a fixture's files in it. `changes` sets fields of install-config.yaml by their dotted paths. */
  static fromFixture(fixture = 'demo', changes = {}, sandboxDir = undefined) {
    const dir = new InstallDir(undefined, sandboxDir);
    cpSync(join(root, 'fixtures', fixture), dir.path, { recursive: true });
    dir.editConfig(changes);
    return dir.stoppedAfterTest();
  }

  stoppedAfterTest() {
    onTestFinished(() => this.stop());
    return this;
  }

  file = (name) => join(this.path, name);
  has = (name) => existsSync(this.file(name));
  read = (name) => readFileSync(this.file(name), 'utf8');
  write = (name, text) => writeFileSync(this.file(name), text);
  infraId = () => JSON.parse(this.read('state/identity.json')).infraId;

  editConfig(changes) {
    const config = parseDocument(this.read('install-config.yaml'));
    for (const [path, value] of Object.entries(changes)) config.setIn(path.split('.'), value);
    this.write('install-config.yaml', config.toString());
  }

  run(command, options) {
    const args = typeof command === 'string' ? command.split(' ') : command;
    return installer([...args, '--dir', this.path, '--sandbox', '--sandbox-dir', this.sandboxDir], options);
  }

  /** Runs a command that must end with this exit code, and with no warning from Node. */
  async expect(exitCode, command, options) {
    const result = await this.run(command, options);
    expect(result.exitCode, result.all).toBe(exitCode);
    expect(result.all).not.toMatch(/^\(node:\d+\)/m);
    return result;
  }

  ok = (command, options) => this.expect(0, command, options);
  json = async (command) => JSON.parse((await this.ok(`${command} --json`)).stdout);

  async withSandbox(use) {
    const sandbox = await connectSandbox({ dir: this.sandboxDir });
    try {
      return await use(sandbox);
    } finally {
      sandbox.release();
    }
  }

  inventory = () => this.withSandbox((sandbox) => sandbox.inventory());
  names = async (kind) => (await this.inventory()).filter((each) => each.kind === kind).map(({ name }) => name);
  /** Atomic, since a running sandbox may read the file at any moment. */
  setFaults = (faults) => writeFileAtomic.sync(join(this.sandboxDir, 'faults.json'), JSON.stringify(faults));
  stop = async () => void (await stopSandbox(this.sandboxDir));

  /** A copy at another path, with an account of its own. */
  async copy() {
    await this.stop();
    const copy = new InstallDir();
    cpSync(this.path, copy.path, { recursive: true });
    return copy.stoppedAfterTest();
  }
}
