import type { Stage } from '../src/engine/steps.js';

/** The stages that users name, in their listed order. */
export const stages = [
  { name: 'iam', needs: [] },
  { name: 'network', needs: [] },
  { name: 'security', needs: ['network'] },
  { name: 'bootstrap', needs: ['iam', 'network', 'security'] },
  { name: 'post-bootstrap', needs: ['network', 'security'] },
  { name: 'cluster', needs: ['iam', 'network', 'security'] },
] as const satisfies Stage[];

export const stageNames: string[] = stages.map(({ name }) => name);
