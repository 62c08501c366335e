import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { expect, test } from 'vitest';
import { criticalBars, criticalSteps } from '../../dist/src/cli/timeline/critical-path.js';
import { drawTimeline } from '../../dist/src/cli/timeline/draw.js';
import { Recording } from '../../dist/src/cli/timeline/recording.js';
import { Timeline } from '../../dist/src/cli/timeline/timeline.js';
import { InstallDir, newFolder } from '../support/install-dir.ts';

const step = (name, from, to, after?, bars = []) => ({ name, from, to, after, bars, result: 'applied' });
const bar = (label, from, to) => ({ kind: 'resource', label, from, to });
const pathOf = (...steps) => criticalSteps(steps).map(({ name }) => name);

function record(events, recording = new Recording()) {
  for (const [now, type, fields] of events) recording.note({ type, step: 'a', ...fields }, now);
  return recording;
}

test('the critical path follows what a step needs, not what happened to end just before it', () => {
  expect(
    pathOf(
      step('workspace', 0, 10, []),
      step('image', 10, 90, ['workspace']),
      step('network', 10, 40, ['workspace']),
      step('balancers', 40, 91, ['network']),
      step('machines', 92, 120, ['image', 'network']),
      step('members', 120, 130, ['machines', 'balancers']),
      step('bootstrap-complete', 131, 200),
    ),
  ).toEqual(['workspace', 'image', 'machines', 'members', 'bootstrap-complete']);
});

test('in any graph whose steps start when they can, the critical steps add up to the whole run', async () => {
  const graphs = fc.array(fc.record({ length: fc.nat(9), needs: fc.array(fc.nat()) }), { minLength: 1 });
  const property = fc.property(graphs, (graph) => {
    const steps = [];
    for (const [index, { length, needs }] of graph.entries()) {
      const before = index ? needs.map((need) => steps[need % index]) : [];
      const from = Math.max(0, ...before.map(({ to }) => to));
      const after = before.map(({ name }) => name);
      steps.push(step(`s${index}`, from, from + length, after));
    }
    const sum = criticalSteps(steps).reduce((total, { from, to }) => total + to - from, 0);
    expect(sum).toBe(Math.max(...steps.map(({ to }) => to)));
  });
  await fc.assert(property, { seed: 6 });
});

test('inside a step, the path leads back from the resource that ended last', () => {
  const bars = [bar('vpc', 0, 5), bar('gateway', 0, 20), bar('subnet', 5, 9), bar('connection', 21, 50)];
  expect(criticalBars(step('network', 0, 51, [], bars)).map(({ label }) => label)).toEqual(['gateway', 'connection']);
  bars[3].after = ['subnet'];
  expect(criticalBars(step('sweep', 0, 51, [], bars)).map(({ label }) => label)).toEqual([
    'vpc',
    'subnet',
    'connection',
  ]);
  bars.push({ ...bar('purge', 50, 50.5), after: [] });
  expect(
    criticalBars(step('sweep', 0, 51, [], bars))
      .map(({ label }) => label)
      .slice(-2),
  ).toEqual(['connection', 'purge']);
});

test("resources take Terraform's times, a wait ends with the step's next word, and a failure leaves bars unfinished", () => {
  const at = (time) => new Date(time).toISOString();
  const { steps } = record([
    [0, 'step-started'],
    [1, 'step-waiting', { what: 'a lock' }],
    [5, 'message', { message: 'planning' }],
    [12, 'resource-started', { resource: 'one', at: at(10) }],
    [12, 'resource-started', { resource: 'two', at: at(11) }],
    [13, 'step-waiting', { what: 'one and 1 more' }],
    [25, 'resource', { resource: 'one', action: 'created', at: at(20) }],
    [30, 'step-finished', { result: 'failed' }],
  ]);
  expect(steps).toMatchObject([{ from: 0, to: 30, result: 'failed' }]);
  expect(steps[0].bars).toEqual([
    { kind: 'wait', label: 'a lock', from: 1, to: 5 },
    { ...bar('one', 10, 20), unfinished: false },
    { ...bar('two', 11, 30), unfinished: true },
  ]);
});

test('any text stays text, and simulated times are scaled and called so', () => {
  const title = '<script>alert("&amp;")</script>\u0007';
  const steps = [step(title, 0, 6000, [], [bar('member["a"]', 0, 3000)])];
  const svg = drawTimeline({ title, steps, from: 0, to: 6000, speed: 10 });
  expect(XMLValidator.validate(svg)).toBe(true);
  const { text, g } = new XMLParser().parse(svg).svg;
  expect(text[0]).toBe('<script>alert("&amp;")</script>');
  expect(text[1]).toMatch(/^1m, simulated/);
  expect(g.at(-1).text).toEqual(['member["a"]', '30s']);
  expect(drawTimeline({ title, steps, from: 0, to: 6000 })).not.toContain('simulated');
});

test('a run that changes nothing leaves no file', () => {
  const dir = newFolder();
  const events = [
    [0, 'step-started'],
    [1, 'step-finished', { result: 'unchanged' }],
  ];
  expect(record(events, new Timeline(dir)).save('Done.')).toBeUndefined();
  expect(existsSync(join(dir, 'timelines'))).toBe(false);
});

test('a failed run names its timeline, which shows the resource that failed', async () => {
  const dir = InstallDir.fromFixture();
  await dir.inventory();
  dir.setFaults({ requests: [{ method: 'POST', path: '/v1/serviceids', status: 400 }] });
  const { stderr } = await dir.expect(4, 'create cluster --stage iam');
  const svg = readFileSync(/^Timeline: (.+)$/m.exec(stderr)[1], 'utf8');
  expect(svg).toMatch(/ibm_iam_service_id\.ingress: [^<]+, unfinished/);
  expect(svg).toContain('at speed 1000');
});
