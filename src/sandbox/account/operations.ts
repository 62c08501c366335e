import type { FaultFile, OperationName } from './faults.js';
import { latencies } from './latencies.js';
import type { Row, Rows } from './model.js';
import type { Table } from './store.js';

export type Tables = { readonly [Name in keyof Rows]: Table<Rows[Name]> };

export type Change =
  | { table: keyof Rows; put: Row }
  | { table: keyof Rows; update: string; patch: object }
  | { table: keyof Rows; remove: string };

export const put = <Name extends keyof Rows>(table: Name, row: Rows[Name]): Change => ({ table, put: row });
export const remove = (table: keyof Rows, id: string): Change => ({ table, remove: id });
export const update = <Name extends keyof Rows>(table: Name, id: string, patch: Partial<Rows[Name]>): Change => ({
  table,
  update: id,
  patch,
});

/** Changes that happen once the operation has taken its time. */
export type Step = [OperationName, ...Change[]];

/** What is still to happen to one resource, as data, so that it outlives the process. */
export interface Pending extends Row {
  name: string;
  /** When the first step ends. */
  dueAt: number;
  steps: Step[];
}

const longestTimerMs = 2 ** 31 - 1;

/** The cloud's asynchronous work. */
export class Operations {
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly pending: Table<Pending>,
    private readonly tables: Tables,
    private readonly faults: FaultFile,
    public speed: number,
  ) {}

  /** How long an operation takes here. One that a fault holds back has its usual time, and then waits. */
  durationMs(operation: OperationName, name: string): number {
    const seconds = this.faults.seconds(operation, name);
    return ((seconds === 'never' ? latencies[operation] : seconds) * 1000) / this.speed;
  }

  /** Runs the steps one after another, in place of whatever was still to happen to the resource. */
  schedule({ id, name }: { id: string; name: string }, ...steps: Step[]): void {
    this.begin({ id, name, steps }, Date.now());
    this.arm();
  }

  /** Runs the step after those that the resource is already waiting for. */
  enqueue(resource: { id: string; name: string }, step: Step): void {
    const earlier = this.pending.get(resource.id);
    if (earlier) this.pending.update(resource.id, { steps: [...earlier.steps, step] });
    else this.schedule(resource, step);
  }

  isHeld(operation: OperationName, name: string): boolean {
    return this.faults.seconds(operation, name) === 'never';
  }

  isPending(id: string): boolean {
    return this.pending.get(id) !== undefined;
  }

  cancel(id: string): void {
    this.pending.delete(id);
  }

  apply(changes: readonly Change[]): void {
    for (const change of changes) {
      const table = this.tables[change.table] as unknown as Table<Row>;
      if ('put' in change) table.put(change.put);
      else if ('update' in change) table.update(change.update, change.patch);
      else {
        table.delete(change.remove);
        this.cancel(change.remove);
      }
    }
  }

  /** Ends every step that is due. */
  settle(): void {
    for (let next = this.next(); next && next.dueAt <= Date.now(); next = this.next()) {
      const [[, ...changes] = [], ...steps] = next.steps;
      this.apply(changes);
      this.begin({ ...next, steps }, next.dueAt);
    }
    this.arm();
  }

  /** Changes the speed, also for the steps under way. */
  rescale(speed: number): void {
    const now = Date.now();
    for (const { id, dueAt } of this.pending.all()) {
      if (dueAt > now) this.pending.update(id, { dueAt: now + ((dueAt - now) * this.speed) / speed });
    }
    this.speed = speed;
    this.arm();
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private begin(work: Omit<Pending, 'dueAt'>, from: number): void {
    const [step] = work.steps;
    if (step) this.pending.put({ ...work, dueAt: from + this.durationMs(step[0], work.name) });
    else this.pending.delete(work.id);
  }

  private next(): Pending | undefined {
    const moving = ({ steps: [step], name }: Pending) => step && !this.isHeld(step[0], name);
    return this.pending
      .all()
      .filter(moving)
      .sort((a, b) => a.dueAt - b.dueAt)[0];
  }

  private arm(): void {
    this.stop();
    const next = this.next();
    if (next) this.timer = setTimeout(() => this.settle(), Math.min(next.dueAt - Date.now(), longestTimerMs)).unref();
  }
}
