import { describe, expect, it } from 'vitest';
import { assertInfraId } from '../../src/engine/clusters.js';
import type { SweepResult } from '../../src/engine/sweep.js';
import { listClusters } from '../../src/ibm/clusters.js';
import { names, openBench } from './bench.ts';
import { buildCluster, maker, stacks, userNetwork } from './builder.ts';

const id = 'demo-x7k2p';
const onlyId = { infraId: id };
const laggingSearch = { latencies: [{ operation: 'search.index', seconds: 'never' }] };

describe('nothing is left', () => {
  it('of a running cluster, in an order that keeps each proof and lets nothing come back', async () => {
    const bench = await openBench();
    const before = bench.inventory();
    const { scope, volume } = await buildCluster(bench, id);
    const built = bench.inventory();
    const planned = await bench.survey(scope);
    expect(bench.inventory()).toEqual(built);
    expect(planned.kept).toEqual([]);
    expect(planned.ours).toContainEqual(
      expect.objectContaining({ name: volume.name, reason: `it is attached to ${id}-worker-b4f9z` }),
    );

    bench.account.speed = 1500;
    const { deleted, left } = await bench.sweep(scope);
    expect(left).toEqual([]);
    expect(bench.inventory()).toEqual(before);
    expect(names(deleted.filter(({ kind }) => kind !== 'reclamation'))).toEqual(names(planned.ours));
    expect((await bench.api.controller('/v1/reclamations')).resources).toEqual([]);
    expect([await bench.cloud.tags.inUse(), await bench.cloud.tags.everUsed()]).toEqual([
      [],
      expect.arrayContaining([`installer.resource-owner:${id}`]),
    ]);
    const turn = (name: string) => deleted.findIndex((each) => each.name.startsWith(name));
    for (const made of ['*.apps', `${id}-image-registry`]) {
      expect(turn(made)).toBeGreaterThan(turn(`${id}-master`));
    }
    expect(turn('api.')).toBeLessThan(turn(`${id}-loadbalancer`));
    expect(turn('*.apps')).toBeLessThan(turn('kube-'));
    expect(await bench.sweep(onlyId)).toEqual({ deleted: [], kept: [], left: [] });
  });

  it('of a create that stopped after any stack, with only the ID', async () => {
    const bench = await openBench();
    const before = bench.inventory();
    for (const until of stacks) {
      await buildCluster(bench, id, { until });
      expect((await bench.sweep(onlyId)).left, until).toEqual([]);
      expect(bench.inventory(), until).toEqual(before);
    }
  });

  it('in a borrowed network, with only the ID and a search index that lags', async () => {
    const bench = await openBench();
    const borrow = await userNetwork(bench);
    const stray = await maker(bench).volume(borrow.workspace);
    const before = bench.inventory();
    bench.faults(laggingSearch);
    await buildCluster(bench, id, { borrow });
    expect(await bench.sweep(onlyId)).toMatchObject({ left: [], kept: [{ name: stray.name }] });
    expect(bench.inventory()).toEqual(before);
  });

  it.each([false, true])('of a destroy that is killed again and again (borrowed: %s)', async (borrowing) => {
    const bench = await openBench();
    const borrow = borrowing ? await userNetwork(bench) : {};
    await maker(bench, { group: bench.groups.other }).storage(`${id}-image-registry`);
    const before = bench.inventory();
    bench.faults(laggingSearch);
    await buildCluster(bench, id, { borrow });
    let kills = 0;
    for (let result: SweepResult | undefined; !result; kills++) {
      // Each run dies on the arrival of a delete, with the others of its round half sent.
      const killer = new AbortController();
      const { requests } = bench.account;
      let deletes = requests.DELETE ?? 0;
      const fatal = deletes + 2;
      const count = (value: number) => {
        deletes = value;
        if (value >= fatal) killer.abort(new Error('killed'));
      };
      Object.defineProperty(requests, 'DELETE', { get: () => deletes, set: count, configurable: true });
      result = await bench
        .sweep(onlyId, {}, killer.signal)
        .catch((error) => void expect(error.message).toMatch(/killed|abort/));
      expect(result?.left ?? []).toEqual([]);
    }
    expect(kills).toBeGreaterThan(3);
    expect(bench.inventory()).toEqual(before);
  });

  it('when no tag ever arrived and a state is lost', async () => {
    const bench = await openBench();
    const before = bench.inventory();
    const { scope, vpc } = await buildCluster(bench, id, { owner: '' });
    bench.faults({ dropTags: [{}] });
    const { deleted } = await bench.sweep({ ...scope, stateIds: new Set([vpc.id]) });
    expect(deleted).toContainEqual(expect.objectContaining({ id: vpc.id, reason: 'our state has its ID' }));
    expect(bench.inventory()).toEqual(before);
  });

  it('when machines were deleted by hand, their ports linger and the network outlives its server', async () => {
    const bench = await openBench();
    const borrow = await userNetwork(bench);
    const before = bench.inventory();
    const { scope, master } = await buildCluster(bench, id, { borrow, until: 'machines' });
    bench.faults({ portsLinger: true, dhcpNetworkOutlivesServer: true });
    await maker(bench).inside(borrow.workspace, `pvm-instances/${master.pvmInstanceID}`, undefined, 'DELETE');
    expect((await bench.sweep(scope)).left).toEqual([]);
    expect(bench.inventory()).toEqual(before);
  });

  it('of a workspace that failed, or one whose image is still importing', async () => {
    const bench = await openBench();
    const borrow = await userNetwork(bench);
    const before = bench.inventory();
    bench.faults({
      fail: [{ kind: 'ibm_resource_instance' }],
      latencies: [{ operation: 'image.import', seconds: 'never' }],
      compositeWorkspaces: true,
    });
    const make = maker(bench, { owner: id });
    await make.workspace(`${id}-power-iaas`);
    await make.importJob(borrow.workspace, `rhcos-${id}`);
    const { deleted, left } = await bench.sweep({ ...onlyId, borrowed: { workspaceGuid: borrow.workspace.guid } });
    expect(left).toEqual([]);
    expect(names(deleted)).toEqual(expect.arrayContaining([`${id}-power-iaas`, `rhcos-${id}`]));
    expect(bench.inventory()).toEqual(before);
  });

  it('on page three of a busy account, at the cost of the pages alone', async () => {
    const bench = await openBench();
    const cost = async () => {
      const earlier = bench.calls();
      await bench.survey(onlyId);
      return bench.calls() - earlier;
    };
    await bench.cloud.accountId();
    await buildCluster(bench, id);
    const quiet = await cost();
    await bench.sweep(onlyId);

    const make = maker(bench);
    const vpcs = [await make.vpc('busy-0'), await make.vpc('busy-1'), await make.vpc('busy-2')];
    for (let n = 0; n < 201; n++) {
      await Promise.all([make.serviceId(`a-${n}`), make.workspace(`a-${n}`), make.group(vpcs[n % 3], `a-${n}`)]);
    }
    const before = bench.inventory();
    await buildCluster(bench, id);
    expect(await cost()).toBe(quiet + 3 * 2);
    expect((await bench.sweep(onlyId)).left).toEqual([]);
    expect(bench.inventory()).toEqual(before);
  });

  it('after passing errors, while a forbidden delete is reported with what waits for it', async () => {
    const bench = await openBench();
    const before = bench.inventory();
    const { scope } = await buildCluster(bench, id, { until: 'balancers' });
    bench.faults({
      requests: [
        { method: 'DELETE', path: '/subnets/', status: 403, message: 'not yours to delete' },
        { method: 'DELETE', path: '/images/', status: 500, perform: true, times: 1 },
        { method: 'DELETE', path: '/services/dhcp/', status: 409, times: 2 },
        { method: 'GET', path: '/load_balancers', status: 503, times: 3 },
      ],
    });
    expect((await bench.sweep(scope)).left).toMatchObject([
      { kind: 'ibm_is_vpc', blockedBy: expect.stringContaining('ibm_is_subnet') },
      { kind: 'ibm_is_subnet', blockedBy: expect.stringContaining('not yours to delete') },
    ]);
    bench.faults({ requests: [{ path: '/subnets', status: 500 }] });
    await expect(bench.sweep(scope)).rejects.toMatchObject({ exitCode: 4 });
    bench.faults({});
    await bench.sweep(scope);
    expect(bench.inventory()).toEqual(before);
  });
});

it("purges only the cluster's own deleted storage, and a refusal to purge is no failure", async () => {
  const bench = await openBench();
  const namesake = await maker(bench, { group: bench.groups.other }).storage(`${id}-cos`);
  await bench.cloud.resources.deleteInstance(namesake.guid);
  await maker(bench, { owner: id }).storage(`${id}-cos`);
  const scope = { ...onlyId, resourceGroupId: bench.groups.main };
  bench.faults({ requests: [{ path: '/actions/reclaim', status: 403 }] });
  expect(await bench.sweep(scope)).toMatchObject({ left: [], kept: [{ reason: expect.stringContaining('403') }] });
  bench.faults({});
  await bench.sweep(scope);
  expect((await bench.api.controller('/v1/reclamations')).resources).toMatchObject([
    { resource_instance_id: namesake.guid },
  ]);
});

it('sweeps one stage alone', async () => {
  const bench = await openBench();
  const { scope, storage } = await buildCluster(bench, id);
  await bench.cloud.storage('us-south').upload({ bucket: `${id}-bootstrap-ign`, key: 'bootstrap.ign' }, '{}');
  await bench.cloud.resources.createHmacKey(storage.guid, `${id}-bootstrap-signing`);
  const { deleted } = await bench.sweep(scope, { stages: ['bootstrap'] });
  expect(names(deleted)).toEqual([`${id}-bootstrap`, `${id}-bootstrap-ign`, `${id}-cos`, `${id}-cos`]);
  expect(bench.inventory().filter(({ name }) => name.includes('bootstrap'))).toEqual([]);
  expect((await bench.survey(scope, ['network'])).kept).toContainEqual(
    expect.objectContaining({ kind: 'ibm_pi_dhcp', blocked: true }),
  );
  const cluster = await bench.sweep(scope, { stages: ['cluster'] });
  expect([cluster.deleted.length, cluster.left]).toEqual([8, []]);
});

it('lists the clusters that we built, whatever search says', async () => {
  const bench = await openBench();
  await buildCluster(bench, 'gone-aaaaa', { until: 'workspace' });
  bench.inventory();
  bench.faults(laggingSearch);
  await bench.sweep({ infraId: 'gone-aaaaa' });
  await buildCluster(bench, id, { until: 'workspace' });
  await buildCluster(bench, 'untagged-bbbbb', { owner: '', until: 'iam' });
  await maker(bench).workspace('theirs-ccccc-power-iaas');
  const clusters = await listClusters(bench.cloud);
  expect(clusters.map(({ infraId, resources }) => [infraId, names(resources)])).toEqual([
    [id, [`${id}-key`, `${id}-operator-ingress`, `${id}-power-iaas`]],
    ['untagged-bbbbb', ['untagged-bbbbb-operator-ingress']],
  ]);
  expect(Date.parse(clusters[0]?.createdAt ?? '')).toBeLessThanOrEqual(Date.now());
});

it('refuses what is not an infrastructure ID', () => {
  for (const text of ['', ' ', 'demo', '-x7k2p', 'Demo-x7k2p', 'demo-x7k2p\n', '*-x7k2p', `${'a'.repeat(22)}-x7k2p`]) {
    expect(() => assertInfraId(text)).toThrow('is not an infrastructure ID');
  }
  expect(() => assertInfraId(`${'a'.repeat(21)}-x7k2p`)).not.toThrow();
});
