import { expect, test } from 'vitest';
import { ClusterState } from '../../src/state/cluster-state.js';
import { link, linkedUrl, MovableStore, move, moveLeft } from '../../src/state/move.js';
import { newFolder } from '../support/install-dir.ts';
import { MemoryStore } from '../support/memory-store.ts';

async function holding(infraId, location = '/dir/state') {
  const store = new MemoryStore(location);
  const state = new ClusterState(store);
  await state.createIdentity({ infraId, release: '4.20.0' });
  await state.mark('handed-over');
  await state.saveRecord('iam', { status: 'done' });
  for (const key of ['assets/ignition.json', 'stacks/iam/terraform.tfstate']) await store.write(key, key);
  return store;
}

test('a move that is killed at any point shows the whole state or none, and is finished by the next', async () => {
  for (let allowed = 0, killed = true; killed; allowed++) {
    const [local, remote] = [await holding('a-1'), new MemoryStore()];
    const whole = local.texts();
    let changes = 0;
    for (const store of [local, remote]) store.beforeChange = () => expect(changes++).toBeLessThan(allowed);
    killed = await move(local, remote).then(
      () => false,
      () => true,
    );
    for (const store of [local, remote]) store.beforeChange = () => undefined;

    const truth = (await moveLeft(local, remote)) === 'copy' ? local : remote;
    expect(truth.texts()).toMatchObject(whole);
    if (truth === remote) expect(await linkedUrl(local)).toBe(remote.location);
    else if (remote.objects.size) await expect(moveLeft(new MemoryStore(), remote)).rejects.toThrow('has not finished');

    await move(local, remote);
    expect(remote.texts()).toEqual(whole);
    expect(await local.list('')).toEqual(['store.json']);
  }
});

test.each([
  ['b-2', '/dir/state holds a-1, and s3://bucket/prefix holds b-2'],
  ['a-1', 'is an old copy'],
])('a store that holds %s is not overwritten', async (there, message) => {
  const [local, remote] = [await holding('a-1'), await holding(there, 's3://bucket/prefix')];
  const before = [local.texts(), remote.texts()];
  await expect(move(local, remote)).rejects.toThrow(message);
  expect([local.texts(), remote.texts()]).toEqual(before);
});

test('a state restored into a directory whose store is empty is neither used nor removed', async () => {
  const [local, remote] = [await holding('a-1'), new MemoryStore()];
  await link(local, remote);
  await expect(move(local, remote)).rejects.toThrow('holds no cluster');
  expect(await local.read('identity.json')).toBeDefined();
});

test('a run that began before the move gets no lock after it', async () => {
  const local = new MovableStore(newFolder());
  await link(local, new MemoryStore());
  await expect(local.create('locks/iam.json', '{}')).rejects.toThrow('has moved the state to s3://bucket/prefix');
  expect(await local.list('locks')).toEqual([]);
});
