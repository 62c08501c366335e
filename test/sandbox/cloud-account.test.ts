import { appendFileSync, cpSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Account } from '../../src/sandbox/account/account.js';
import { contains, freeBlock, overlaps } from '../../src/sandbox/account/cidr.js';
import { named } from '../../src/sandbox/account/identity.js';
import { existing, ok, openCloud, refused, temporaryDir } from './cloud-fixture.ts';

const borrowed = {
  workspaceGuid: '11111111-2222-3333-4444-555555555555',
  vpcName: 'shared',
  vpcSubnets: ['a', 'b'],
  transitGateway: 'hub',
};

test('seeding again, by name or by ID, adds nothing', async () => {
  const { account } = await openCloud(borrowed);
  const before = account.inventory();
  expect(before.map(({ name }) => name)).toEqual(expect.arrayContaining(['example.com', 'shared', 'a', 'b', 'hub']));
  const id = (name) => before.find((item) => item.name === name).id;
  account.seed({ ...existing, ...borrowed });
  account.seed({ ...existing, ...borrowed, vpcName: id('shared'), vpcSubnets: [id('a')], transitGateway: id('hub') });
  expect(account.inventory()).toEqual(before);
});

test('a copy taken without closing, with a torn last write, finishes the pending operations', async () => {
  const { account, vpc } = await openCloud();
  account.speed = 0.001;
  const { id } = await ok(vpc('POST', '/vpcs', { name: 'net' }));
  const dir = temporaryDir();
  cpSync(account.dir, dir, { recursive: true });
  appendFileSync(join(dir, 'account.journal'), '[["vpcs","x",{"id');
  const copy = Account.open(dir, { speed: 0.001 });
  expect(copy.tables.vpcs.get(id).status).toBe('pending');
  copy.speed = Number.POSITIVE_INFINITY;
  expect(copy.inventory()).toEqual(account.inventory());
  expect(copy.tables.vpcs.get(id).status).toBe('available');
  copy.close();
});

test('a change to a large account writes only that change', async () => {
  const dir = temporaryDir();
  const account = Account.open(dir, { speed: 1 });
  for (let n = 0; n < 20_000; n++)
    account.tables.dnsRecords.put({ ...named(`r${n}`), zoneId: 'z', type: 'A', content: '192.0.2.1', ttl: 1 });
  account.close();
  const reopened = Account.open(dir, { speed: 1 });
  reopened.tables.dnsRecords.delete(reopened.tables.dnsRecords.find({ name: 'r7' }).id);
  await Promise.resolve();
  expect(statSync(join(dir, 'account.journal')).size).toBeLessThan(200);
  expect(reopened.tables.dnsRecords.all()).toHaveLength(19_999);
  reopened.close();
});

test('free blocks lie in their prefix and never overlap', async () => {
  const property = fc.property(fc.array(fc.integer({ min: 3, max: 10 }), { maxLength: 8 }), (powers) => {
    const taken = [];
    for (const power of powers) {
      const block = freeBlock('10.240.64.0/18', 2 ** power, taken);
      expect(contains('10.240.64.0/18', block)).toBe(true);
      expect(taken.filter((other) => overlaps(other, block))).toEqual([]);
      taken.push(block);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test('a request fault skips, strikes and then ends', async () => {
  const { vpc, faults, account } = await openCloud();
  faults({ requests: [{ method: 'GET', path: '/vpcs$', status: 429, retryAfter: 3, skip: 1, times: 2 }] });
  const replies = [];
  for (let n = 0; n < 4; n++) replies.push(await vpc('GET', '/vpcs'));
  expect(replies.map(({ status }) => status)).toEqual([200, 429, 429, 200]);
  expect(replies[1].headers.get('retry-after')).toBe('3');
  expect(replies[1].body.errors[0].code).toBe('too_many_requests');
  expect(Object.keys(account.requests)).toEqual(['GET']);
});

test('a fault can lose the reply to a call that was performed', async () => {
  const { vpc, faults, account } = await openCloud();
  faults({
    requests: [
      { path: '/vpcs$', status: 500, times: 1 },
      { path: '/vpcs$', status: 502, perform: true, times: 1 },
      { path: '/vpcs$', reset: true, perform: true },
    ],
  });
  await refused(vpc('POST', '/vpcs', { name: 'a' }), 500, 'Internal Server Error');
  await refused(vpc('POST', '/vpcs', { name: 'b' }), 502, 'Bad Gateway');
  await expect(vpc('POST', '/vpcs', { name: 'c' })).rejects.toThrow('fetch failed');
  expect(account.tables.vpcs.all().map(({ name }) => name)).toEqual(['b', 'c']);
});

test('an invalid file of faults is named, with its problem, until it is corrected', async () => {
  const { vpc, faults, account } = await openCloud();
  faults({ requests: [{ path: '(', status: 500 }] });
  await refused(vpc('GET', '/vpcs'), 501, 'faults.json is not a valid file of faults');
  expect(() => account.faults).toThrow('requests[0].path');
  faults({});
  await ok(vpc('GET', '/vpcs'));
});

test('unknown routes, fields and filters are errors', async () => {
  const { vpc, client } = await openCloud();
  await refused(vpc('GET', '/instances'), 501, 'does not serve GET /v1/instances');
  await refused(vpc('POST', '/vpcs', { name: 'a', dns: {} }), 400, 'does not implement dns');
  await refused(vpc('GET', '/vpcs?name=a'), 400, 'does not implement name');
  await refused(client('IS_NG_API')('GET', '/vpcs'), 400, 'version');
});
