import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Finding, Kind } from '../../src/engine/kinds.js';
import { Glance, Look } from '../../src/engine/look.js';
import { survey } from '../../src/engine/survey.js';
import { sweep } from '../../src/engine/sweep.js';
import { NotYet } from '../../src/wait.js';

type Thing = Partial<Finding> & { kind: string; id: string; looksToGo?: number };

/** A cloud in which a delete takes `looksToGo` listings of its kind. */
function cloudOf(things: Thing[], types = [...new Set(things.map((thing) => thing.kind))]) {
  const live = things.map((thing) => ({ ...thing }));
  const log: string[] = [];
  const kinds: Kind[] = types.map((type) => ({
    type,
    get: async () => undefined,
    match: async () => undefined,
    async find() {
      for (const thing of live.filter((each) => each.kind === type && each.health === 'deleting')) {
        thing.looksToGo = (thing.looksToGo ?? 0) - 1;
        if (thing.looksToGo >= 0) continue;
        live.splice(live.indexOf(thing), 1);
        log.push(`gone ${thing.id}`);
      }
      return live
        .filter((thing) => thing.kind === type)
        .map((thing) => ({
          name: thing.id,
          health: 'ready',
          stage: 'one',
          verdict: 'ours',
          reason: 'tagged',
          async remove() {
            log.push(`delete ${thing.id}`);
            thing.health = 'deleting';
            return undefined;
          },
          ...thing,
        }));
    },
  }));
  return { kinds, live, log };
}

function run(kinds: Kind[], { stages = undefined as string[] | undefined, ...pace } = {}, onDeleted = (_) => {}) {
  const signal = new AbortController().signal;
  return sweep(kinds, { stages, onDeleted, pace: { signal, interval: (ms) => ms / 50_000, waitingFor() {}, ...pace } });
}
const ids = (resources: { id: string }[]) => resources.map(({ id }) => id).sort();

describe('sweep', () => {
  it('starts independent chains together and keeps the order within each', async () => {
    const { kinds, log } = cloudOf([
      { kind: 'machine', id: 'master', role: 'control plane', looksToGo: 4 },
      { kind: 'machine', id: 'worker', after: ['control plane'] },
      { kind: 'record', id: 'api' },
      { kind: 'balancer', id: 'public', after: ['record'] },
    ]);
    const told: string[] = [];
    const result = await run(kinds, {}, ({ id }) => told.push(id));
    expect(log.indexOf('delete public')).toBeLessThan(log.indexOf('gone master'));
    expect(log.indexOf('delete worker')).toBeGreaterThan(log.indexOf('gone master'));
    expect(told).toEqual(['api', 'public', 'master', 'worker']);
    expect(result).toMatchObject({ deleted: told.map((id) => ({ id })), left: [] });
  });

  it('starts what may overlap once the deletion before it has begun, and catches what is made again', async () => {
    const worker = { kind: 'machine', after: ['control plane'], overlaps: true };
    const { kinds, live, log } = cloudOf([
      { ...worker, id: 'worker' },
      { kind: 'machine', id: 'master', role: 'control plane', looksToGo: 6 },
      { kind: 'network', id: 'dhcp', after: ['machine'] },
    ]);
    await run(kinds, {}, ({ id }) => id === 'worker' && live.push({ ...worker, id: 'again' }));
    expect(log.filter((line) => /^delete|master/.test(line))).toEqual([
      'delete master',
      'delete worker',
      'delete again',
      'gone master',
      'delete dhcp',
    ]);
  });

  it('records proof before the first delete', async () => {
    const cloud = cloudOf([
      { kind: 'machine', id: 'master' },
      { kind: 'volume', id: 'data', after: ['machine'], record: async () => void cloud.log.push('record data') },
    ]);
    await run(cloud.kinds);
    expect(cloud.log.slice(0, 2)).toEqual(['record data', 'delete master']);
  });

  it('finds in its last check what appeared meanwhile', async () => {
    const { kinds, live } = cloudOf([{ kind: 'machine', id: 'master' }], ['machine', 'balancer']);
    const result = await run(kinds, {}, ({ id }) => id === 'master' && live.push({ kind: 'balancer', id: 'late' }));
    expect(ids(result.deleted)).toEqual(['late', 'master']);
  });

  it('does not delete what a stranger has moved into since the first look', async () => {
    const { kinds, live, log } = cloudOf([
      { kind: 'workspace', id: 'home', after: ['machine'] },
      { kind: 'machine', id: 'master', looksToGo: 2 },
    ]);
    const result = await run(kinds, { waitingFor: () => Object.assign(live[0] ?? {}, { heldBy: 'a stranger' }) });
    expect(log).not.toContain('delete home');
    expect(result.left).toMatchObject([{ id: 'home', blockedBy: 'a stranger' }]);
  });

  it('names the blocker of each resource that stays, and deletes the rest', async () => {
    let attempts = 0;
    const forbidden = async () => Promise.reject(new Error(`forbidden ${++attempts}`));
    const { kinds } = cloudOf([
      { kind: 'subnet', id: 'a', remove: forbidden },
      { kind: 'vpc', id: 'b', after: ['subnet'] },
      { kind: 'image', id: 'c', remove: async () => new NotYet('in use') },
      { kind: 'key', id: 'd', remove: async () => undefined },
      { kind: 'key', id: 'e', verdict: 'doubtful', reason: 'not built by us' },
      { kind: 'key', id: 'f', verdict: 'kept', reason: 'borrowed' },
      { kind: 'key', id: 'g' },
    ]);
    const result = await run(kinds);
    expect(Object.fromEntries(result.left.map(({ id, blockedBy }) => [id, blockedBy]))).toEqual({
      a: 'forbidden 1',
      b: 'subnet a',
      c: 'in use',
      d: 'it is still there after 3 accepted deletes',
      e: 'not built by us',
    });
    expect(result.kept).toEqual([{ kind: 'key', id: 'f', name: 'f', reason: 'borrowed' }]);
    expect(ids(result.deleted)).toEqual(['g']);
  });

  it('reports what is still going when the time is up', async () => {
    const { kinds } = cloudOf([{ kind: 'machine', id: 'slow', looksToGo: Number.POSITIVE_INFINITY }]);
    expect((await run(kinds, { timeoutMs: 5 })).left).toMatchObject([{ blockedBy: 'it was not gone after 5ms' }]);
  });

  it('keeps to the given stages', async () => {
    const { kinds, live } = cloudOf([
      { kind: 'machine', id: 'master', stage: 'cluster' },
      { kind: 'dhcp', id: 'server', stage: 'network', after: ['machine'] },
      { kind: 'key', id: 'minted', stage: 'iam', orWith: ['network', 'security'] },
      { kind: 'key', id: 'needed', stage: 'iam', orWith: ['network', 'cluster'] },
    ]);
    const result = await run(kinds, { stages: ['network', 'security'] });
    expect(result.left).toMatchObject([{ id: 'server', blockedBy: 'machine master' }]);
    expect(ids(live)).toEqual(['master', 'needed', 'server']);
  });

  it('takes no failed list for an empty one', async () => {
    const [kind] = cloudOf([], ['machine']).kinds as [Kind];
    await expect(run([{ ...kind, find: () => Promise.reject(new Error('down')) }])).rejects.toThrow('down');
  });

  it('deletes exactly what the survey says, each after what it waits for', async () => {
    const thing = fc.record({
      verdict: fc.constantFrom('ours', 'ours', 'ours', 'kept', 'doubtful'),
      heldBy: fc.option(fc.constant('a stranger'), { nil: undefined, freq: 2 }),
      looksToGo: fc.nat(2),
      waits: fc.array(fc.nat(), { maxLength: 2 }),
    });
    const property = fc.property(fc.array(thing, { maxLength: 8 }), async (drawn) => {
      const things = drawn.map(({ waits, ...rest }, index) => ({
        ...rest,
        kind: `k${index}`,
        id: `k${index}`,
        after: index > 0 ? waits.map((n) => `k${n % index}`) : [],
      }));
      const { kinds, log } = cloudOf(things);
      const planned = await survey(kinds);
      expect(log).toEqual([]);
      const result = await run(kinds);
      expect(ids(result.deleted)).toEqual(ids(planned.ours));
      expect(ids([...result.kept, ...result.left])).toEqual(ids(planned.kept));
      for (const { id, after } of things.filter((each) => log.includes(`delete ${each.id}`))) {
        const early = log.slice(0, log.indexOf(`delete ${id}`));
        const ours = things.filter((each) => after.includes(each.kind) && each.verdict === 'ours');
        expect(early).toEqual(expect.arrayContaining(ours.map((each) => `gone ${each.id}`)));
      }
    });
    await fc.assert(property, { seed: 4, numRuns: 60 });
  });
});

it('shares a call for one look, for all of them, or only while it runs', async () => {
  let calls = 0;
  const ask = async () => ++calls;
  const [look, glance] = [new Look(), new Glance()];
  expect([await look.once('a', ask), await look.once('a', ask), await look.next().once('a', ask)]).toEqual([1, 1, 2]);
  expect([await look.lasting('a', ask), await look.next().lasting('a', ask)]).toEqual([3, 3]);
  expect(await Promise.all([glance.once('a', ask), glance.once('a', ask)])).toEqual([4, 4]);
  expect(await glance.once('a', ask)).toBe(5);
});
