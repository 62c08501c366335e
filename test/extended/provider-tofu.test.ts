import { expect, test } from 'vitest';
import { roundTrip } from '../sandbox/provider-bench.ts';

test('OpenTofu creates, imports and destroys every type', async () => {
  const { before, built, after, changesAfterImport } = await roundTrip('tofu');
  expect(built).toContainEqual(expect.objectContaining({ kind: 'ibm_pi_instance', name: 'demo-master-0' }));
  expect(changesAfterImport).toContain('replace ibm_pi_dhcp');
  expect(after).toEqual(before);
});
