import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import * as z from 'zod';
import { birthOf, isRunning } from '../processes.js';

export const holderSchema = z.object({
  id: z.string(),
  host: z.string(),
  /** In a shared store, which processes the IDs are among. Hosted CI runners and containers repeat host names. */
  system: z.string().optional(),
  pid: z.number().int().positive(),
  terraformPid: z.number().int().positive().optional(),
  /** These tell the two processes from later ones that got the same IDs. */
  birth: z.string().optional(),
  terraformBirth: z.string().optional(),
  since: z.string(),
});
export type Holder = z.infer<typeof holderSchema>;

/** Tells our own locks from those of a dead process that had our pid, as is usual in containers. */
export const heldHere = new Set<string>();

export function newHolder({ shared }: { shared: boolean }): Holder {
  const system = shared ? thisSystem() : undefined;
  const { pid } = process;
  return { id: randomUUID(), host: hostname(), system, pid, birth: birthOf(pid), since: new Date().toISOString() };
}

function thisSystem(): string {
  const boot = '/proc/sys/kernel/random/boot_id';
  return existsSync(boot) ? `${readFileSync(boot, 'utf8').trim()} ${readlinkSync('/proc/self/ns/pid')}` : hostname();
}

/** An orphan is a Terraform that is finishing the work of a killed installer. */
export function lifeOf(holder: Holder): 'alive' | 'orphan' | 'dead' | 'elsewhere' {
  if (holder.host !== hostname() || (holder.system && holder.system !== thisSystem())) return 'elsewhere';
  if (holder.pid === process.pid ? heldHere.has(holder.id) : isRunning(holder.pid, holder.birth)) return 'alive';
  return holder.terraformPid && isRunning(holder.terraformPid, holder.terraformBirth) ? 'orphan' : 'dead';
}

export function describeHolder({ pid, terraformPid, host, since }: Holder): string {
  return `process ${pid}${terraformPid ? ` (Terraform ${terraformPid})` : ''} on ${host} since ${since}`;
}
