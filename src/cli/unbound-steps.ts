import type { Session } from '../../stages/powervs/declare.js';
import { steps } from '../../stages/powervs/steps.js';

/** For their names and edges alone. No step runs, so none touches its session, and no directory is needed. */
export const unboundSteps = steps.map((bind) => bind({} as Session));
