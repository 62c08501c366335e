import { execFileSync } from 'node:child_process';

/** The processes that are running, which a zombie is not. */
export function processList() {
  const lines = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat='], { encoding: 'utf8' }).trim().split('\n');
  return lines
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith('Z'))
    .map(([pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }));
}

export const childrenOf = (pid) => processList().flatMap((each) => (each.parent === pid ? [each.pid] : []));

export const stillRunning = (pids) => processList().flatMap(({ pid }) => (pids.includes(pid) ? [pid] : []));

/** A process that has just ended is as good as killed. */
export function send(pid, signal) {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}
