import { expect, test } from 'vitest';
import { withExternalStages } from '../../src/engine/external.js';
import { saveOutline } from '../../src/engine/outline.js';
import { lifecyclesFor, schedule } from '../../src/engine/schedule.js';
import { statusOf } from '../../src/engine/status.js';
import { ClusterState } from '../../src/state/cluster-state.js';
import { LocalStore } from '../../src/state/local-store.js';
import { stages } from '../../stages/stages.js';
import { newFolder } from '../support/install-dir.ts';

const step = (kind, name, stage, rest = {}) => ({ kind, name, stage, inputs: [], follows: [], outputs: [], ...rest });

/** Two stages are empty, a task gives nothing, and a stack of the cluster stage is never handed over. */
const steps = [
  step('stack', 'network', 'network', { shapedBy: [], outputs: ['folder'] }),
  step('task', 'check-records', 'network'),
  step('stack', 'bootstrap', 'bootstrap', { inputs: ['folder'], afterBootstrap: 'removed' }),
  step('stack', 'load-balancers', 'post-bootstrap', { inputs: ['folder'] }),
  step('stack', 'cluster', 'cluster', { inputs: ['folder'], afterBootstrap: 'handed-over' }),
  step('stack', 'workers', 'cluster', { inputs: ['folder'] }),
];

async function applied() {
  const state = new ClusterState(new LocalStore(newFolder()));
  await state.createIdentity({ infraId: 'demo-x7k2p', release: '4.18.0' });
  await saveOutline(state, steps);
  for (const { name } of steps) await state.saveRecord(name, { status: 'done' });
  return state;
}

test('empty stages hold nothing up, and a stack that stays ours is applied and shown after hand-over', async () => {
  const state = await applied();
  const statuses = async () => (await statusOf(state, stages)).stages.map(({ status }) => status).join();
  expect((await statusOf(state, stages)).phase).toBe('bootstrapping');
  expect(await statuses()).toBe('not needed,applied,not needed,applied,applied,applied');

  await state.mark('handed-over');
  const request = { lifecycles: lifecyclesFor(stages, ['cluster'], {}), bootstrapped: true };
  const jobs = await schedule({ platform: { stages, steps }, state }, request);
  expect(jobs.map(({ step, lifecycle }) => `${lifecycle} ${step.name}`)).toEqual(['validate network', 'sync workers']);
  expect(await statuses()).toMatch(/,handed over$/);
  await state.saveRecord('workers', { status: 'started' });
  expect(await statuses()).toMatch(/,incomplete$/);
});

test("a task that gives nothing runs unless its stage is someone else's", async () => {
  const state = new ClusterState(new LocalStore(newFolder()));
  const names = async (files) =>
    (await withExternalStages({ stages, steps }, state, files)).steps.map(({ name }) => name);
  expect(await names({})).toContain('check-records');
  expect(await names({ network: ['network.json'] })).not.toContain('check-records');
});
