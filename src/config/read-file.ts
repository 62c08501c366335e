import { readFile, stat } from 'node:fs/promises';
import { ExitCode, InstallerError, messageOf } from '../errors.js';
import { ifPresent } from '../files.js';
import { refuseOversized } from './yaml-file.js';

/** A file that the user wrote, or nothing if it is not there. Its size is checked before it is read. */
export async function readUserFile(path: string): Promise<Buffer | undefined> {
  const unreadable = (cause: unknown): never => {
    throw new InstallerError(ExitCode.config, `Cannot read ${path}: ${messageOf(cause)}`, { cause });
  };
  const stats = await ifPresent(stat(path)).catch(unreadable);
  if (!stats) return undefined;
  if (!stats.isFile()) unreadable('it is not a regular file');
  refuseOversized(stats.size, path);
  return readFile(path).catch(unreadable);
}
