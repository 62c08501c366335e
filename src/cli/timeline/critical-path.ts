import type { Bar, Span, StepRun } from './recording.js';

export const lengthOf = ({ from, to }: Span): number => to - from;

/** Goes back from the span that ended last, each time to the last one to end of those that it waited for. */
function chain<T extends Span>(spans: readonly T[], mayHold: (earlier: T, later: T) => boolean): T[] {
  const latestFirst = spans.toSorted((a, b) => b.to - a.to || a.from - b.from);
  const path: T[] = [];
  const holderOf = (later: T): T | undefined =>
    latestFirst.find((span) => span.to <= later.from && mayHold(span, later) && !path.includes(span));
  for (let span = latestFirst[0]; span; span = holderOf(span)) path.unshift(span);
  return path;
}

/** The steps that decided how long the run took, in order. */
export const criticalSteps = (steps: readonly StepRun[]): StepRun[] =>
  chain(steps, ({ name }, { after }) => !after?.length || after.includes(name));

/** Where it is not known what a resource needs, it started as soon as it could, so the last to end held it up. */
export const criticalBars = ({ bars }: StepRun): Bar[] =>
  chain(bars, ({ label }, { after }) => !after?.length || after.includes(label));
