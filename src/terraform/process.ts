import { randomUUID } from 'node:crypto';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { shareScratchFolder } from '../scratch.js';
import type { Environment } from '../surroundings.js';

export interface Invocation {
  file: string;
  args: string[];
  /** A scratch folder. */
  cwd: string;
  env: Environment;
  signal: AbortSignal;
  /** Terraform does not begin until this is done. */
  onSpawn?(pid: number): Promise<void>;
  onLine?(line: string): void;
}

export interface Exit {
  exitCode: number | undefined;
  stdout: string;
  stderr: string;
}

/** Inherited variables that would redirect Terraform, add arguments or dump secrets into logs. */
const interfering = /^TF_(LOG|CLI_ARGS|VAR_|WORKSPACE$|DATA_DIR$|REATTACH_PROVIDERS$|ENCRYPTION$|PLUGIN_CACHE)/;

export function withoutInterference(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !interfering.test(name)));
}

/** Becomes the program once a line arrives. If we die before we have recorded its process ID, none does. */
const gate = 'read -r go && exec "$@" </dev/null';

/**
 * Runs Terraform so that it always gets to save its state: in a process group of its own, where Ctrl-C does not reach
 * it, and writing to files, which outlive us where pipes would not. Cancelling sends one SIGINT and waits.
 */
export async function runTerraform({ file, args, cwd, env, signal, onSpawn, onLine }: Invocation): Promise<Exit> {
  signal.throwIfAborted();
  const stdout = await outputFile(cwd, onLine);
  const stderr = await outputFile(cwd);
  const child = execa('/bin/sh', ['-c', gate, 'sh', file, ...args], {
    cwd,
    env: { ...env, TF_IN_AUTOMATION: '1', TF_INPUT: '0', CHECKPOINT_DISABLE: '1' },
    extendEnv: false,
    detached: true,
    cleanup: false,
    forceKillAfterDelay: false,
    reject: false,
    // execa passes any descriptor on, though its types admit only small ones.
    stdio: ['pipe', stdout.fd as 3, stderr.fd as 4],
  });
  const interrupt = (): boolean => child.kill('SIGINT');
  if (signal.aborted) interrupt();
  signal.addEventListener('abort', interrupt, { once: true });
  try {
    if (child.pid) await Promise.all([shareScratchFolder(cwd, child.pid), onSpawn?.(child.pid)]);
    child.stdin.end('\n');
    while (!(await Promise.race([child, sleep(100, undefined, { ref: false })]))) await stdout.catchUp();
    const { exitCode, signal: killer, shortMessage } = await child;
    const errors = exitCode !== undefined ? await stderr.catchUp() : killer ? `it got ${killer}` : `${shortMessage}`;
    return { exitCode, stdout: await stdout.catchUp(), stderr: errors };
  } finally {
    child.stdin.destroy();
    await child;
    signal.removeEventListener('abort', interrupt);
    await Promise.all([stdout.close(), stderr.close()]);
  }
}

/** A file for a child to append to, and a way to follow it. */
async function outputFile(folder: string, onLine?: (line: string) => void) {
  const handle = await open(join(folder, `${randomUUID()}.log`), 'a+', 0o600);
  const decoder = new StringDecoder();
  let position = 0;
  let text = '';
  let reported = 0;
  return {
    fd: handle.fd,
    close: (): Promise<void> => handle.close(),
    /** Reports the lines that are new, and returns all the text so far. */
    async catchUp(): Promise<string> {
      const buffer = Buffer.alloc((await handle.stat()).size - position);
      const { bytesRead } = await handle.read(buffer, 0, buffer.length, position);
      position += bytesRead;
      text += decoder.write(buffer.subarray(0, bytesRead));
      const complete = text.lastIndexOf('\n') + 1;
      if (onLine) for (const line of text.slice(reported, complete).split('\n')) if (line) onLine(line);
      reported = complete;
      return text;
    },
  };
}
