import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { ExitCode, InstallerError } from '../../errors.js';
import type { InventoryItem } from '../account/account.js';
import { type Access, type AttachOptions, Channel, dial, HostGone } from './channel.js';
import { identityOf, type Place, placeOf } from './place.js';

export interface SandboxOptions extends AttachOptions {
  dir: string;
}

/** Keeps the host, and this process, running until `release`. */
export interface Sandbox extends Access {
  inventory(): Promise<InventoryItem[]>;
  requestCounts(): Promise<Record<string, number>>;
  /** Settles if the host goes away before `release`. */
  closed: Promise<void>;
  release(): void;
}

const POLL_MS = 15;
const START_LIMIT_MS = 120_000;
const REAP_POLLS = 20;

/** Connects to the directory's host, and starts one if there is none. */
export async function connectSandbox({ dir, ...options }: SandboxOptions): Promise<Sandbox> {
  mkdirSync(dir, { recursive: true });
  let started: ChildProcess | undefined;
  for (const deadline = Date.now() + START_LIMIT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const identity = identityOf(dir);
    if (!identity) break;
    const place = placeOf(identity);
    const sandbox = await attach(place, options);
    if (sandbox) {
      // Ours lost the race. Were it slow to find that out, it would take over after the winner has been stopped.
      if (started?.pid !== sandbox.pid) started?.kill();
      return sandbox;
    }
    if (started?.exitCode || started?.signalCode) {
      const cause = existsSync(place.log) ? readFileSync(place.log, 'utf8').trim() : '';
      throw new InstallerError(ExitCode.other, `The sandbox in ${dir} did not start: ${cause || 'its process died'}`);
    }
    // A host that finds another in its place exits with 0, and that other one may have been on its way out.
    if (!started || started.exitCode === 0) started = startHost(resolve(dir), place, options.speed);
  }
  throw new InstallerError(ExitCode.other, `The sandbox in ${dir} did not start`);
}

/** Returns once the account is saved and the host is gone: true, or false if none was running. */
export async function stopSandbox(dir: string): Promise<boolean> {
  const identity = identityOf(dir);
  const socket = identity && (await dial(placeOf(identity).socket));
  if (!socket) return false;
  const channel = new Channel(socket);
  const pid = await channel.ask('stop').catch(unlessHostGone);
  await channel.closed;
  // The connection closes as the process exits. Its ID lingers until it is reaped, in some containers for ever.
  for (let polls = 0; pid && polls < REAP_POLLS && isListed(pid); polls++) await sleep(POLL_MS);
  return true;
}

async function attach(place: Place, options: AttachOptions): Promise<Sandbox | undefined> {
  const socket = await dial(place.socket);
  if (!socket) return undefined;
  const channel = new Channel(socket);
  let released = false;
  const release = (): void => {
    released = true;
    socket.destroy();
  };
  try {
    return {
      ...(await channel.ask('attach', options)),
      inventory: () => channel.ask('inventory'),
      requestCounts: () => channel.ask('requestCounts'),
      closed: new Promise((settle) => void channel.closed.then(() => released || settle())),
      release,
    };
  } catch (error) {
    release();
    return unlessHostGone(error);
  }
}

function startHost(dir: string, place: Place, speed = 1000): ChildProcess {
  mkdirSync(place.scratch, { recursive: true });
  const log = openSync(place.log, 'w');
  // The long way round also leads there from the command's bundle, in dist/src/cli/chunks.
  const main = fileURLToPath(new URL('../../sandbox/host/main.js', import.meta.url));
  // An empty environment keeps real credentials and proxies away from the sandbox.
  const host = spawn(process.execPath, [main, dir, String(speed)], {
    cwd: '/',
    env: {},
    detached: true,
    stdio: ['ignore', log, log],
  });
  closeSync(log);
  host.unref();
  return host;
}

function unlessHostGone(error: unknown): undefined {
  if (error instanceof HostGone) return undefined;
  throw error;
}

function isListed(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
