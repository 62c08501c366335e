import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { withEncryption } from '../../src/state/encrypted-store.js';
import { MemoryStore } from '../support/memory-store.ts';

const open = (raw, passphrase = 'right') => withEncryption(raw, passphrase, { writes: true });

test('two jobs that open a new store at once share one key, and only they can read', async () => {
  const raw = new MemoryStore();
  const [first, second] = await Promise.all([open(raw), open(raw)]);
  const roundTrip = async (folder, bytes) => {
    const content = Buffer.concat([Buffer.from(bytes), Buffer.from('the pull secret')]);
    await first.write(`${folder}/a`, content);
    expect(await second.read(`${folder}/a`)).toEqual(content);
    expect(`${await raw.read(`${folder}/a`)}`).toMatch(/^[\w-]+\.\.[\w-]+\.[\w-]+\.[\w-]+$/);
  };
  await fc.assert(fc.property(fc.constantFrom('assets', 'steps'), fc.uint8Array(), roundTrip), {
    seed: 3,
    numRuns: 30,
  });
  await expect(open(raw, 'wrong')).rejects.toThrow('INSTALLER_STATE_PASSPHRASE is not the passphrase');

  await raw.write('steps/b', await raw.read('steps/a'));
  await raw.write('steps/c', 'plain');
  for (const key of ['steps/b', 'steps/c']) await expect(first.read(key)).rejects.toThrow(`${key} is damaged`);
  await raw.write('key.jwe', 'plain');
  await expect(open(raw)).rejects.toThrow('key.jwe is damaged');
});

test("a query leaves a new store empty, and a prefix with someone else's objects is refused", async () => {
  const raw = new MemoryStore();
  await withEncryption(raw, 'right', { writes: false });
  expect(raw.texts()).toEqual({});
  await raw.write('assets/logo.png', '');
  await expect(open(raw)).rejects.toThrow('has objects, such as assets/logo.png');
});
