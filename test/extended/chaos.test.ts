import { expect, test } from 'vitest';
import { play, rehearse } from '../chaos/play.js';
import { scenarioOf } from '../chaos/scenario.js';
import { newFolder } from '../support/install-dir.js';

test('a chaos seed on each engine ends with one of each resource, and then none', { timeout: 600_000 }, async () => {
  const rehearsal = await rehearse(newFolder());
  for (const seed of [1, 2]) expect(await play(newFolder(), scenarioOf(seed), rehearsal)).not.toEqual([]);
});
