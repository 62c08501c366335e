import { createLogUpdate } from 'log-update';
import type { Event } from '../../engine/events.js';
import { colours } from './colour.js';
import { elapsed } from './lines.js';
import { table } from './table.js';

const redrawMs = 200;
/** Below this, what a step waits for gets a line of its own. */
const narrowColumns = 70;

/** A line for each running step, kept at the bottom of the terminal. */
export class LiveView {
  private readonly draw = createLogUpdate(process.stderr, { showCursor: true });
  private readonly running = new Map<string, { since: number; waiting?: { what: string; since: number } }>();
  private readonly timer = setInterval(() => this.redraw(), redrawMs).unref();

  update(event: Event): void {
    const since = performance.now();
    if (event.type === 'step-started') this.running.set(event.step, { since });
    if (event.type === 'step-finished') this.running.delete(event.step);
    const step = event.type === 'step-waiting' && this.running.get(event.step);
    if (step) step.waiting = { what: event.what, since };
  }

  /** Lets something be printed for good, above the moving lines. */
  above(print: () => void): void {
    this.draw.clear();
    print();
    this.redraw();
  }

  close(): void {
    clearInterval(this.timer);
    this.draw.clear();
  }

  private redraw(): void {
    if (this.running.size === 0) return;
    const columns = process.stderr.columns || Number.POSITIVE_INFINITY;
    const isNarrow = columns < narrowColumns;
    const age = (since: number): string => elapsed(Math.floor((performance.now() - since) / 1000)).replace('0ms', '0s');
    const rows = [...this.running].map(([step, { since, waiting }]) => [
      `> ${step}`,
      age(since),
      waiting ? `waiting ${age(waiting.since)} for ${waiting.what.split('\n')[0]}` : '',
    ]);
    const lines = table(rows.map(([step = '', time = '', wait = '']) => (isNarrow ? [step, time] : [step, time, wait])))
      .flatMap((line, index) => (isNarrow && rows[index]?.[2] ? [line, `    ${rows[index][2]}`] : [line]))
      .map((line) => (line.length > columns ? `${line.slice(0, columns - 1)}…` : line));
    this.draw(lines.map((line) => line.replace(/^> \S+/, colours.cyan)).join('\n'));
  }
}
