import { criticalBars, criticalSteps, lengthOf } from '../../src/cli/timeline/critical-path.js';
import type { Span, StepRun } from '../../src/cli/timeline/recording.js';

/** A stretch of the critical path, in milliseconds. */
export interface Stretch {
  name: string;
  total: number;
  /** The resources and waits on the path. The rest of the total is the installer's and Terraform's own. */
  waits: { label: string; length: number }[];
}

/** Splits a whole process's time along its critical path. What precedes a step counts as that step's. */
export function breakdown(process: Span, steps: StepRun[]): Stretch[] {
  const path = criticalSteps(steps);
  const start = path[0]?.from ?? process.to;
  return [
    { name: 'start-up', total: start - process.from, waits: [] },
    ...path.map((step, index) => ({
      name: step.name,
      total: step.to - (path[index - 1]?.to ?? start),
      waits: criticalBars(step).map((bar) => ({
        label: bar.kind === 'wait' ? 'wait' : bar.label.replace(/[. ].*/, ''),
        length: lengthOf(bar),
      })),
    })),
    { name: 'exit', total: process.to - (path.at(-1)?.to ?? start), waits: [] },
  ];
}
