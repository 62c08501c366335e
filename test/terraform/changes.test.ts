import { expect, test } from 'vitest';
import { parseChanges } from '../../src/terraform/formats.js';

const changesTo = (after, unknown = {}) => {
  const before = { name: 'a', timeouts: { create: '15s' } };
  const change = { actions: ['update'], before, after, after_unknown: unknown };
  return parseChanges(JSON.stringify({ resource_changes: [{ address: 't.n', type: 't', change }] }));
};

test('a change of time-outs alone is no drift', () => {
  const timeouts = { create: '2h' };
  expect(changesTo({ name: 'a', timeouts })).toEqual([]);
  expect(changesTo({ name: 'b', timeouts })).toMatchObject([{ action: 'change', arguments: ['name', 'timeouts'] }]);
  expect(changesTo({ timeouts }, { name: true })).toHaveLength(1);
});
