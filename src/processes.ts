import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';

/** A process's state, and when it began. Throws if there is no such process. */
function inspect(pid: number): { state: string; start: string } {
  if (process.platform === 'linux') {
    // The fields follow the program's name, which may hold spaces and brackets.
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /s, '')
      .split(' ');
    return { state: fields[0] ?? '', start: fields[19] ?? '' };
  }
  const options = { encoding: 'utf8', env: { LC_ALL: 'C', TZ: 'UTC' }, stdio: 'pipe' } as const;
  const [state = '', ...start] = execFileSync('/bin/ps', ['-o', 'stat=,lstart=', '-p', String(pid)], options)
    .trim()
    .split(/\s+/);
  return { state, start: start.join(' ') };
}

/** What tells a running process from a later one with its ID. Nothing if it has ended, even if nobody has reaped it. */
export function birthOf(pid: number): string | undefined {
  try {
    const { state, start } = inspect(pid);
    return state.startsWith('Z') ? undefined : createHash('sha256').update(start).digest('hex').slice(0, 8);
  } catch {
    return undefined;
  }
}

/** Without `birth`, any process with this ID will do. */
export function isRunning(pid: number, birth?: string): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPERM') return false;
    // Another user's process may be hidden from us.
    if (birthOf(pid) === undefined) return true;
  }
  const actual = birthOf(pid);
  return actual !== undefined && actual === (birth ?? actual);
}
