import { once } from 'node:events';
import { setImmediate as aMoment } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { waitBeside } from '../../src/cli/attend.js';

const untilStopped = async ({ signal }) => {
  await once(signal, 'abort');
  signal.throwIfAborted();
};
const failing = (message) => () => Promise.reject(new Error(message));
const later = () => aMoment('later');
const atOnce = async () => 'at once';

test.each([
  ['one that is not needed stops with the wait', false, untilStopped, atOnce, 'at once', 'skipped'],
  ['one that is not needed cannot fail the wait', false, failing('chore'), later, 'later', 'skipped'],
  ['one that is needed is waited for', true, later, atOnce, 'at once', 'done'],
  ['one that is needed ends the wait with its own error', true, failing('chore'), untilStopped, 'chore', 'failed'],
  ['a wait that fails stops even one that is needed', true, untilStopped, failing('wait'), 'wait', 'skipped'],
])('a chore beside a wait: %s', async (_, needed, run, wait, outcome, result) => {
  const events = [];
  const pacing = { signal: new AbortController().signal };
  const reporting = { emit: (event) => events.push(event), pacing };
  const ended = waitBeside(reporting, { name: 'chore', run, needed }, pacing, wait);
  expect(await ended.catch(({ message }) => message)).toBe(outcome);
  expect(events.at(-1)).toMatchObject({ type: 'step-finished', step: 'chore', result });
});
