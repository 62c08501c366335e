import { type ClusterState, type Marker, markers } from '../state/cluster-state.js';
import { type Holder, lifeOf } from '../state/holder.js';
import { listLocks } from '../state/locks.js';
import { readOutline } from './outline.js';
import type { Stage } from './steps.js';

export type StageStatus =
  'pending' | 'running' | 'incomplete' | 'applied' | 'external' | 'not needed' | 'handed over' | 'removed';

export interface Status {
  infraId: string | null;
  phase: 'new' | 'building' | 'bootstrapping' | 'installing' | 'installed' | 'destroying';
  bootstrap: 'not created' | 'running' | 'complete' | 'being destroyed' | 'destroyed';
  stages: { name: string; status: StageStatus }[];
  locks: { name: string; holder: Holder }[];
}

/** Where an install stands, by our records alone. */
export async function statusOf(state: ClusterState, allStages: readonly Stage[]): Promise<Status> {
  const outline = await readOutline(state);
  const [identity, allLocks, present, records] = await Promise.all([
    state.identity(),
    listLocks(state.store),
    Promise.all(markers.map((marker) => state.has(marker))),
    Promise.all(outline.map(async (step) => ({ step, record: await state.record(step.name) }))),
  ]);
  const has = (marker: Marker): boolean => present[markers.indexOf(marker)] === true;
  const locks = allLocks.filter(({ holder }) => lifeOf(holder) !== 'dead');

  const statusOfStage = (stage: string): StageStatus => {
    const steps = records.filter(({ step }) => step.stage === stage);
    const stacks = steps.filter(({ step }) => step.kind === 'stack');
    const fate = stacks.findLast(({ step }) => step.afterBootstrap)?.step.afterBootstrap;
    if (outline.length === 0) return 'pending';
    if (steps.length === 0) return 'not needed';
    if (stacks.length === 0) return 'external';
    if (steps.some(({ step }) => locks.some(({ name }) => name === step.name))) return 'running';
    if (fate === 'removed' && has('bootstrap-destroyed')) return 'removed';
    if (stacks.every(({ record }) => !record)) return 'pending';
    if (fate === 'handed-over' && has('handed-over'))
      return stacks.every(({ step, record }) => step.afterBootstrap || record?.status === 'done')
        ? 'handed over'
        : 'incomplete';
    return steps.every(({ record }) => record?.status === 'done') ? 'applied' : 'incomplete';
  };
  const stages = allStages.map(({ name }) => ({ name, status: statusOfStage(name) }));

  const phase = (): Status['phase'] => {
    if (has('destroying') || has('control-plane-destroyed')) return 'destroying';
    if (!identity) return 'new';
    if (has('install-complete')) return 'installed';
    if (has('bootstrap-complete') || has('handed-over')) return 'installing';
    return stages.every(({ status }) => ['applied', 'external', 'not needed'].includes(status))
      ? 'bootstrapping'
      : 'building';
  };
  const bootstrap = (): Status['bootstrap'] => {
    const exists = records.some(({ step, record }) => step.name === 'bootstrap' && record);
    if (has('bootstrap-destroyed') || (has('control-plane-destroyed') && !exists)) return 'destroyed';
    if (has('handed-over')) return 'being destroyed';
    if (has('bootstrap-complete') || has('install-complete')) return 'complete';
    return exists ? 'running' : 'not created';
  };
  return { infraId: identity?.infraId ?? null, phase: phase(), bootstrap: bootstrap(), stages, locks };
}
