import { expect, test } from 'vitest';
import { startSiteBench } from './provider-site-bench.ts';

const record = (name, ...addresses) => ({ zone: 'example.test.', name, addresses });

test('an A set merges, is deleted whole, and hides behind a wildcard', async () => {
  const { drive, tables } = await startSiteBench();
  const { create, read, plan, apply, adopt } = await drive('dns_a_record_set');
  await create(record('a.apps', '192.0.2.1'));
  const merged = await create(record('a.apps', '192.0.2.2'));
  expect(merged).toMatchObject({ id: 'a.apps.example.test.', addresses: ['192.0.2.2'], ttl: 3600 });
  expect((await read(merged)).addresses.sort()).toEqual(['192.0.2.1', '192.0.2.2']);
  expect((await plan(merged, { ...record('a.apps', '192.0.2.2'), ttl: 60 })).replace).toEqual(['ttl']);
  await apply(merged, null);
  expect(tables.zoneRecords.all()).toEqual([]);
  expect(await read(merged)).toBeNull();

  const wildcard = await create(record('*.apps', '192.0.2.2'));
  expect(await read(merged)).toEqual(merged);
  expect(await adopt('*.apps.example.test.')).toEqual(wildcard);
});

test('a second PTR is added, fails and is not kept in state', async () => {
  const { drive, tables } = await startSiteBench();
  const { create, apply } = await drive('dns_ptr_record');
  const place = { zone: '2.0.192.in-addr.arpa.', name: '9' };
  await create({ ...place, ptr: 'old.example.test.' });
  const second = await apply(null, { ...place, ptr: 'new.example.test.' });
  expect(second).toEqual({ state: null, error: expect.stringContaining('multiple responses received') });
  expect(tables.zoneRecords.all()).toHaveLength(2);
});

test('final dots, the key and the zone must be right', async () => {
  const { drive } = await startSiteBench();
  const valid = record('a', '192.0.2.1');
  const create = async (change, settings) =>
    (await drive('dns_a_record_set', settings)).create({ ...valid, ...change });
  await expect(create({ name: 'a.' })).rejects.toThrow('"name" must not match');
  await expect(create({ zone: 'example.test' })).rejects.toThrow('"zone" must match');
  await expect(create({}, { key_name: 'installer' })).rejects.toThrow('should be fully-qualified');
  await expect(create({}, { key_algorithm: 'hmac-sha384' })).rejects.toThrow('Unknown HMAC algorithm');
  await expect(create({}, { key_secret: 'AAAA' })).rejects.toThrow('bad authentication');
  await expect(create({ zone: 'demo.example.test.' })).rejects.toThrow('bad authentication');
  await expect(create({ name: 'a_b' })).rejects.toThrow('5 (REFUSED)');
});
