import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../errors.js';
import { type Cluster, hasReached, type Phase, type Report, type Simulation } from './state.js';

/** What a task still waits for, or nothing when it is done. It throws when something is wrong. */
export type Outcome = Promise<string | undefined>;

export interface Task<Context = { simulation: Simulation; cluster: Cluster }> {
  name: string;
  /** The ClusterOperator that reports on it. */
  operator: string;
  /** The phase in which it starts. */
  from: Phase;
  /** Whether it is left alone once done. The others repair what is taken away. */
  once?: true;
  /** Whether it keeps bootstrap in a phase. Every task has to be done for the install to complete. */
  holdsBack?: (phase: Phase, state: Report['state']) => boolean;
  run(context: Context): Outcome | Awaited<Outcome>;
}

export function found<T>(item: T | undefined, what: string): T {
  if (item === undefined) throw new Error(`${what} was not found`);
  return item;
}

const pauseMs = { usual: 150, degraded: 500 };

/** Runs the operators' tasks. One that is done makes no call until something is deleted or a node joins. */
export class Operators {
  private disturbances = 0;
  /** By cluster and task. */
  private readonly lastRuns = new Map<string, { at: number; disturbances: number }>();

  constructor(private readonly simulation: Simulation) {
    for (const table of simulation.watched) {
      table.watch((_before: unknown, after: unknown) => {
        if (!after) this.disturbances++;
      });
    }
    simulation.guests.watch(() => this.disturbances++);
  }

  async reconcile(clusterId: string): Promise<void> {
    for (const task of this.simulation.tasks) {
      const cluster = this.simulation.clusters.get(clusterId);
      if (!cluster || !this.simulation.hasQuorum(cluster)) return;
      const key = `${clusterId} ${task.name}`;
      if (!this.isDue(cluster, task, key)) continue;
      this.lastRuns.set(key, { at: Date.now(), disturbances: this.disturbances });
      const report = await this.attempt(cluster, task);
      if (isDeepStrictEqual(report, cluster.reports[task.name])) continue;
      this.simulation.clusters.update(clusterId, { reports: { ...cluster.reports, [task.name]: report } });
      const text = [report.state, report.message].filter(Boolean).join(': ');
      this.simulation.note(`${cluster.blueprint.infraId} ${task.name}`, text);
    }
  }

  private isDue(cluster: Cluster, task: Task, key: string): boolean {
    const state = cluster.reports[task.name]?.state ?? 'waiting';
    if (!hasReached(cluster, task.from) || (state === 'done' && task.once)) return false;
    const last = this.lastRuns.get(key);
    if (!last) return true;
    if (state === 'done' && last.disturbances === this.disturbances) return false;
    return Date.now() - last.at >= (state === 'degraded' ? pauseMs.degraded : pauseMs.usual);
  }

  private async attempt(cluster: Cluster, task: Task): Promise<Report> {
    if (cluster.blueprint.absent.includes(task.operator)) return { state: 'done', message: '' };
    try {
      const message = await task.run({ simulation: this.simulation, cluster });
      return message ? { state: 'waiting', message } : { state: 'done', message: '' };
    } catch (error) {
      const busy = error instanceof Error && 'status' in error && error.status === 409;
      return { state: busy ? 'waiting' : 'degraded', message: messageOf(error) };
    }
  }
}
