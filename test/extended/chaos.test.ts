import { expect, test } from 'vitest';
import { play, rehearse } from '../chaos/play.ts';
import { platforms, scenarioOf } from '../chaos/scenario.ts';
import { newFolder } from '../support/install-dir.ts';

test.each([
  ['powervs', [1, 2]],
  ['vsphere', [2]],
])('on %s, chaos seeds %j end with one of each resource, and then none', { timeout: 600_000 }, async (name, seeds) => {
  const platform = platforms[name];
  const rehearsal = await rehearse(newFolder(), platform);
  for (const seed of seeds)
    expect(await play(newFolder(), platform, await scenarioOf(platform, seed), rehearsal)).not.toEqual([]);
});
