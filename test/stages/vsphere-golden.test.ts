import { expect, test } from 'vitest';
import { expectGoldenStacks } from '../support/golden.ts';

test("vSphere's stacks match their golden files, and are valid with no warning", async () => {
  const { bootstrap } = await expectGoldenStacks('vsphere');
  expect(JSON.stringify(bootstrap)).not.toContain('guestinfo.ignition');
});
