import type { Event, StepResult } from '../../engine/events.js';

/** In milliseconds since the epoch. */
export interface Span {
  from: number;
  to: number;
}

export interface Bar extends Span {
  kind: 'resource' | 'wait';
  label: string;
  /** The labels of the bars that it needs, where the step knows them. */
  after?: string[] | undefined;
  /** It failed, or the run stopped first. */
  unfinished?: boolean;
}

export interface StepRun extends Span {
  name: string;
  /** The steps that it needs. Unknown for one that simply follows what came before. */
  after?: string[] | undefined;
  result?: StepResult;
  bars: Bar[];
}

/** Turns events into the spans of steps, and of the resources and waits in them. */
export class Recording {
  readonly steps: StepRun[] = [];
  private readonly open = new Set<Bar>();

  /** A run that only checked is not worth a picture. */
  get hasWork(): boolean {
    return this.steps.some(({ bars, result }) => bars.length > 0 || result === 'applied' || result === 'destroyed');
  }

  note(event: Event, now: number): void {
    if (event.type === 'step-started')
      this.steps.push({ name: event.step, after: event.after, from: now, to: now, bars: [] });
    const step = 'step' in event && this.steps.findLast(({ name, result }) => name === event.step && !result);
    if (!step) return;
    const underWay = step.bars.filter((bar) => this.open.has(bar));
    for (const span of [step, ...underWay]) span.to = now;
    if (event.type === 'step-waiting') {
      // A step also says which of its resources it waits for, sometimes late. Those have their own bars.
      const isRepeat = step.bars.some(({ kind, label }) => kind === 'resource' && event.what.includes(label));
      if (underWay.length === 0 && !isRepeat) this.begin(step, { kind: 'wait', label: event.what, from: now });
      return;
    }

    // Whatever else a step says, its wait is over.
    for (const bar of underWay) if (bar.kind === 'wait' || event.type === 'step-finished') this.open.delete(bar);
    if (event.type === 'step-finished') {
      step.result = event.result;
      for (const bar of underWay) bar.unfinished = ['failed', 'interrupted'].includes(event.result);
    }
    if (event.type !== 'resource-started' && event.type !== 'resource') return;
    const at = event.at ? Date.parse(event.at) : now;
    const bar = underWay.find(({ label }) => label === event.resource);
    if (event.type === 'resource-started' && !bar)
      this.begin(step, { kind: 'resource', label: event.resource, after: event.after, from: at });
    if (event.type === 'resource' && bar) {
      Object.assign(bar, { to: at, unfinished: event.action === 'failed' });
      this.open.delete(bar);
    }
  }

  private begin(step: StepRun, start: Omit<Bar, 'to'>): void {
    const bar = { ...start, to: start.from };
    step.bars.push(bar);
    this.open.add(bar);
  }
}
