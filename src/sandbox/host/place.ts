import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ExitCode, InstallerError } from '../../errors.js';

/** Where the host of one sandbox directory keeps what must not travel with the directory. */
export interface Place {
  socket: string;
  /** Holds the provider's socket, the shims, caches and the log. The host removes it when it exits. */
  scratch: string;
  log: string;
}

/** Not TMPDIR: all of a user's processes must agree on it, and a socket's path has to be short. */
function privateFolder(): string {
  const uid = process.getuid?.();
  const folder = `/tmp/installer-sandbox-${uid}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const found = lstatSync(folder);
  if (!found.isDirectory() || found.uid !== uid || (found.mode & 0o077) !== 0) {
    throw new InstallerError(ExitCode.other, `${folder} must be a directory that only you can use`, {
      next: `Remove ${folder} and run the command again`,
    });
  }
  return folder;
}

/** Differs for a copy of the directory, and for a new one at the same path. Undefined if there is none. */
export function identityOf(dir: string): string | undefined {
  try {
    return `${realpathSync(dir)}:${statSync(dir, { bigint: true }).ino}`;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

export function placeOf(identity: string): Place {
  const scratch = join(privateFolder(), createHash('sha256').update(identity).digest('hex').slice(0, 20));
  return { socket: `${scratch}.sock`, scratch, log: join(scratch, 'host.log') };
}
