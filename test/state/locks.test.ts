import { once } from 'node:events';
import { hostname } from 'node:os';
import { setImmediate as tick } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { lifeOf } from '../../src/state/holder.js';
import { LocalStore } from '../../src/state/local-store.js';
import { clearDeadLocks, listLocks, withLock, withLocks } from '../../src/state/locks.js';
import { newFolder } from '../support/install-dir.ts';

const pace = { signal: new AbortController().signal, interval: () => 5, waitingFor: () => undefined };
const take = (store, work = async () => 'taken', options = {}) =>
  withLock(store, 'iam', { pace, wait: false, ...options }, work);
const holder = (fields) => ({ id: 'x', host: hostname(), since: 'noon', ...fields });
const deadPid = 2 ** 22 + 1;

async function lockedBy(fields) {
  const store = new LocalStore(newFolder());
  await store.write('locks/iam.json', JSON.stringify(holder(fields)));
  return store;
}

function running(script = 'exec sleep 600') {
  const child = execa('sh', ['-c', script], { reject: false });
  onTestFinished(() => void child.kill());
  return child;
}

test('a living holder is named', async () => {
  const { pid } = running();
  await expect(take(await lockedBy({ pid }))).rejects.toThrow(
    `iam is locked by process ${pid} on ${hostname()} since noon`,
  );
});

test.each([{ host: 'another-host' }, { system: 'another boot of a host with our name' }])(
  'a holder that we cannot see needs `unlock`: %o',
  async (place) => {
    await expect(take(await lockedBy({ pid: deadPid, ...place }))).rejects.toMatchObject({
      next: expect.stringContaining('installer unlock'),
    });
  },
);

test("a dead holder's lock clears itself, and those who find it take turns", async () => {
  const store = await lockedBy({ pid: deadPid, terraformPid: deadPid });
  let inside = 0;
  const work = async () => {
    inside++;
    await store.write('work', '');
    await tick();
    return inside--;
  };
  expect(await Promise.all([1, 2, 3, 4].map(() => take(store, work, { wait: true })))).toEqual([1, 1, 1, 1]);
  expect(await store.list('locks')).toEqual([]);
});

test('only the locks of dead holders are cleared unasked', async () => {
  const store = await lockedBy({ pid: deadPid });
  const { pid } = running();
  const others = {
    alive: { pid },
    elsewhere: { pid: deadPid, host: 'another' },
    orphan: { pid: deadPid, terraformPid: pid },
  };
  for (const [name, fields] of Object.entries(others))
    await store.write(`locks/${name}.json`, JSON.stringify(holder(fields)));
  await clearDeadLocks(store, pace);
  expect((await listLocks(store)).map(({ name }) => name).sort()).toEqual(Object.keys(others));
});

test("the lock lasts as long as a dead holder's Terraform", async () => {
  const terraform = running();
  const store = await lockedBy({ pid: deadPid, terraformPid: terraform.pid });
  const waitingFor = vi.fn(() => terraform.kill());
  expect(await take(store, undefined, { pace: { ...pace, waitingFor } })).toBe('taken');
  expect(waitingFor).toHaveBeenCalledWith(expect.stringContaining(`Terraform ${terraform.pid}`));
});

test.runIf(process.platform === 'linux')('a holder that nobody reaps is dead', async () => {
  const [line] = await once(running('sleep 600 & echo $!; exec sleep 600').stdout, 'data');
  const pid = Number(line);
  process.kill(pid);
  await vi.waitFor(() => expect(lifeOf(holder({ pid }))).toBe('dead'), { timeout: 60_000 });
});

test('work under every lock may ask for one again, and keeps out all others', async () => {
  const store = new LocalStore(newFolder());
  let outsider: Promise<unknown> | undefined;
  const locked = new Promise((resolve) => {
    outsider = withLocks(store, ['iam', 'network'], { pace, wait: false }, async () => {
      await take(store);
      await new Promise((release) => resolve(release));
    });
  });
  const release = await locked;
  await expect(take(store)).rejects.toThrow('iam is locked');
  release();
  await outsider;
  expect(await listLocks(store)).toEqual([]);
});

test('a run whose lock was cleared leaves that of the next holder', async () => {
  const store = new LocalStore(newFolder());
  const next = holder({ pid: 7, host: 'another-host' });
  await take(store, async (lock) => {
    await store.write('locks/iam.json', JSON.stringify(next));
    await lock.noteTerraform(8);
  });
  expect(await listLocks(store)).toEqual([{ name: 'iam', holder: next }]);
});
