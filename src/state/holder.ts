import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { z } from 'zod';
import { hasCode } from '../files.js';

export const holderSchema = z.object({
  id: z.string(),
  host: z.string(),
  /** In a shared store, which processes the IDs are among. Hosted CI runners and containers repeat host names. */
  system: z.string().optional(),
  pid: z.number().int().positive(),
  terraformPid: z.number().int().positive().optional(),
  since: z.string(),
});
export type Holder = z.infer<typeof holderSchema>;

/** Tells our own locks from those of a dead process that had our pid, as is usual in containers. */
export const heldHere = new Set<string>();

export function newHolder({ shared }: { shared: boolean }): Holder {
  const system = shared ? thisSystem() : undefined;
  return { id: randomUUID(), host: hostname(), system, pid: process.pid, since: new Date().toISOString() };
}

function thisSystem(): string {
  const boot = '/proc/sys/kernel/random/boot_id';
  return existsSync(boot) ? `${readFileSync(boot, 'utf8').trim()} ${readlinkSync('/proc/self/ns/pid')}` : hostname();
}

/** An orphan is a Terraform that is finishing the work of a killed installer. */
export function lifeOf(holder: Holder): 'alive' | 'orphan' | 'dead' | 'elsewhere' {
  if (holder.host !== hostname() || (holder.system && holder.system !== thisSystem())) return 'elsewhere';
  if (holder.pid === process.pid ? heldHere.has(holder.id) : isRunning(holder.pid)) return 'alive';
  return holder.terraformPid && isRunning(holder.terraformPid) ? 'orphan' : 'dead';
}

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A dead process keeps its ID until it is reaped, which in some containers is never.
    return process.platform !== 'linux' || !/\) Z [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}

export function describeHolder({ pid, terraformPid, host, since }: Holder): string {
  return `process ${pid}${terraformPid ? ` (Terraform ${terraformPid})` : ''} on ${host} since ${since}`;
}
