import { resolve } from 'node:path';
import type { Duplex } from 'node:stream';
import { execa } from 'execa';
import which from 'which';
import * as z from 'zod';
import { readUserFile } from '../config/read-file.js';
import { ExitCode, InstallerError } from '../errors.js';
import type { Environment } from '../surroundings.js';
import { minutes } from '../wait.js';
import type { SshRoute } from './findings.js';
import { throughRelay } from './relay.js';

export interface Login {
  /** The path of a private key. Without one, ssh tries the agent's keys and its default files. */
  key: string | undefined;
  env: Environment;
}

/** What can be known to fail before a port is opened. */
export async function checkLogin({ key, env }: Login): Promise<void> {
  for (const program of ['ssh', 'ssh-agent']) {
    if (await which(program, { path: env.PATH, nothrow: true })) continue;
    throw new InstallerError(ExitCode.config, `The node logs need ${program} on PATH.`, {
      next: "Install OpenSSH's client.",
    });
  }
  if (key === undefined) return;
  const content = await readUserFile(key).catch(() => undefined);
  if (!content?.includes('PRIVATE KEY'))
    throw new InstallerError(ExitCode.config, '--key is not the path of a private key that can be read.', {
      next: 'Name the private half of the sshKey in install-config.yaml.',
    });
}

const settings = [
  'BatchMode=yes',
  'LogLevel=ERROR',
  'ConnectTimeout=60',
  'ServerAliveInterval=20',
  // The machine made its host key when it booted, and nothing tells us which.
  'StrictHostKeyChecking=no',
  'UserKnownHostsFile=/dev/null',
  // The script goes on to the control plane machines with the same key.
  'ForwardAgent=yes',
];

/** Runs the bootstrap machine's own gather script, and saves the archive that it makes as `file`. */
export async function fetchNodeLogs(
  connection: Duplex,
  { key, env }: Login,
  { masters, advice }: SshRoute,
  { id, file, signal }: { id: string; file: string; signal: AbortSignal },
): Promise<void> {
  // The addresses come from the cloud, and go into a shell.
  const addresses = z.array(z.ipv4()).parse(masters).join(' ');
  const script = `/usr/local/bin/installer-gather.sh --id ${id} ${addresses} >&2 && cat /home/core/log-bundle-${id}.tar.gz`;
  // An agent of our own holds only the key that logs in, and ends with ssh.
  const hasOwnAgent = key !== undefined || !env.SSH_AUTH_SOCK;
  const options = [...settings, ...(hasOwnAgent ? ['AddKeysToAgent=yes'] : [])].flatMap((setting) => ['-o', setting]);
  const identity = key === undefined ? [] : ['-o', 'IdentitiesOnly=yes', '-i', resolve(key)];
  const result = await throughRelay(connection, async (port) => {
    const args = ['-F', '/dev/null', ...options, ...identity, '-p', String(port), 'core@127.0.0.1', script];
    return execa(hasOwnAgent ? 'ssh-agent' : 'ssh', hasOwnAgent ? ['ssh', ...args] : args, {
      env,
      extendEnv: false,
      stdin: 'ignore',
      stdout: { file },
      buffer: { stdout: false },
      timeout: minutes(20),
      cancelSignal: signal,
      reject: false,
    });
  });
  signal.throwIfAborted();
  if (!result.failed) return;
  const said = result.timedOut
    ? 'it took more than 20 minutes'
    : result.stderr.split(/\r?\n/).slice(-5).join('\n').trim();
  throw new InstallerError(
    ExitCode.other,
    `SSH to the bootstrap machine failed: ${said || `exit code ${result.exitCode}`}`,
    {
      next: /Permission denied/.test(said)
        ? 'Pass the private half of sshKey as --key. If it has a passphrase, load it with ssh-add and leave --key out.'
        : advice,
    },
  );
}
