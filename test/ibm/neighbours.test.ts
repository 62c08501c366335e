import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { names, openBench } from './bench.ts';
import { buildCluster, maker, userNetwork } from './builder.ts';

const id = 'demo-x7k2p';
const second = 'demo-2-m4q8r';
const onlyId = { infraId: id };

/** All that carries the second cluster's traffic, whoever made it. */
const serving = (bench) =>
  bench
    .inventory()
    .filter(
      ({ kind, name }) =>
        name.includes('demo-2') || /^ibm_(tg_|is_subnet|is_vpc)/.test(kind) || name.endsWith('-ingress-443'),
    );

describe('neighbours are untouched', () => {
  it.each([true, false])('in a network that both borrow (gateway borrowed: %s)', async (sharedGateway) => {
    const bench = await openBench();
    const { gateway, ...network } = await userNetwork(bench);
    const before = bench.inventory();
    const first = await buildCluster(bench, id, { borrow: sharedGateway ? { ...network, gateway } : network });
    const other = await buildCluster(bench, second, { borrow: { ...network, gateway: first.gateway } });
    const needed = serving(bench);

    const { kept, left } = await bench.sweep(first.scope);
    expect(serving(bench)).toEqual(needed);
    const connections = [`tg-${id}-vpc`, `tg-${id}-workspace`];
    expect(names(kept.filter(({ reason }) => reason.includes(`cluster ${second} relies on it`)))).toEqual([
      `${id}-ingress-443`,
      ...(sharedGateway ? connections : []),
    ]);
    expect(names(left)).toEqual(sharedGateway ? [] : [`${id}-tg`, ...connections]);

    expect((await bench.sweep(other.scope)).left).toEqual([]);
    expect((await bench.sweep(first.scope)).left).toEqual([]);
    expect(bench.inventory()).toEqual(before);
  });

  it('in a network that we made', async () => {
    const bench = await openBench();
    const before = bench.inventory();
    const first = await buildCluster(bench, id);
    await buildCluster(bench, second, { borrow: first });
    const needed = serving(bench);
    const { left } = await bench.sweep(onlyId);
    expect(serving(bench)).toEqual(needed);
    expect(Object.fromEntries(left.map(({ name, blockedBy }) => [name, blockedBy]))).toEqual({
      [`${id}-power-iaas`]: expect.stringContaining(`${second}-bootstrap`),
      [`vpc-${id}`]: expect.stringContaining(`${second}-loadbalancer-int`),
      [`${id}-vpcsubnet-us-south-1`]: expect.stringContaining(`${second}-loadbalancer-int`),
      [`${id}-ingress-443`]: expect.stringContaining(second),
      [`tg-${id}-vpc`]: expect.stringContaining(second),
      [`tg-${id}-workspace`]: expect.stringContaining(second),
      [`${id}-tg`]: expect.stringContaining('ibm_tg_connection'),
    });
    expect((await bench.sweep({ infraId: second })).left).toEqual([]);
    expect((await bench.sweep(onlyId)).left).toEqual([]);
    expect(bench.inventory()).toEqual(before);
  });

  it.each([true, false])('that have only their network stage (we made the network: %s)', async (weMadeIt) => {
    const bench = await openBench();
    const borrow = weMadeIt ? {} : await userNetwork(bench);
    const before = bench.inventory();
    const first = await buildCluster(bench, id, { borrow, until: 'security' });
    await buildCluster(bench, second, { borrow: first, until: 'network' });
    const needed = serving(bench);
    await bench.sweep(first.scope);
    expect(serving(bench)).toEqual(needed);
    await bench.sweep({ infraId: second });
    await bench.sweep(onlyId);
    expect(bench.inventory()).toEqual(before);
  });

  it("beside the machines of a MachineSet that the user added, which are the cluster's", async () => {
    const bench = await openBench();
    const borrow = await userNetwork(bench);
    const longerId = await buildCluster(bench, `${id}-b2c4d`, { borrow, until: 'network' });
    await maker(bench).machine(longerId, `${id}-b2c4d-infra-w5n8k`);
    const theirs = bench.inventory();
    const cluster = await buildCluster(bench, id, { borrow, until: 'network' });
    await maker(bench).volume(borrow.workspace, await maker(bench).machine(cluster, `${id}-infra-a-w5n8k`));
    expect((await bench.sweep(cluster.scope)).left).toEqual([]);
    expect(bench.inventory()).toEqual(theirs);
  });

  it('when they are no cluster, and so rely on nothing that we added', async () => {
    const bench = await openBench();
    const borrow = await userNetwork(bench);
    const make = maker(bench);
    const { workspace } = borrow;
    await make.machine(
      { workspace, image: await make.image(workspace, 'aix'), dhcp: await make.dhcp(workspace, 'lab') },
      'database',
    );
    await make.balancer(borrow.subnet, 'shop');
    await make.connection(borrow.gateway, 'theirs', borrow.vpc);
    const before = bench.inventory();
    const { scope } = await buildCluster(bench, id, { borrow });
    const { kept, left } = await bench.sweep(scope);
    expect([kept.map(({ reason }) => reason), left]).toEqual([Array(3).fill('it is borrowed'), []]);
    expect(bench.inventory()).toEqual(before);
  });

  it("when a stranger's machine is in our workspace", async () => {
    const bench = await openBench();
    const cluster = await buildCluster(bench, id);
    const make = maker(bench);
    const stranger = await make.machine(cluster, 'database');
    const shared = await make.volume(cluster.workspace, stranger);
    await make.inside(
      cluster.workspace,
      `pvm-instances/${cluster.worker.pvmInstanceID}/volumes/${shared.volumeID}`,
      undefined,
      'POST',
    );
    const { kept, left } = await bench.sweep(cluster.scope);
    expect(kept).toMatchObject([{ name: shared.name, reason: expect.stringContaining('database') }]);
    expect(left.map(({ kind }) => kind)).toEqual([
      'ibm_pi_dhcp',
      'ibm_pi_network',
      'ibm_pi_image',
      'ibm_resource_instance',
    ]);
    for (const { blockedBy } of left) expect(blockedBy).toContain('ibm_pi_instance database');
    expect(names(bench.inventory())).toEqual(expect.arrayContaining(['database', shared.name]));
  });

  it("when a stranger's public gateway is in our VPC", async () => {
    const bench = await openBench();
    const { scope, vpc } = await buildCluster(bench, id, { until: 'balancers' });
    await bench.api.vpc('/public_gateways', { name: 'way-out', vpc: { id: vpc.id }, zone: { name: 'us-south-1' } });
    expect((await bench.sweep(scope)).left).toMatchObject([
      { kind: 'ibm_is_vpc', blockedBy: 'ibm_is_public_gateway way-out (not ours)' },
    ]);
  });

  it("when a stranger's gateway is connected to our workspace", async () => {
    const bench = await openBench();
    const { workspace } = await buildCluster(bench, id, { until: 'workspace' });
    const make = maker(bench);
    await make.connection(await make.gateway('backbone'), 'lab', workspace);
    expect((await bench.sweep(onlyId)).left).toMatchObject([
      { blockedBy: expect.stringContaining('lab of gateway backbone') },
    ]);
  });

  it('in our DNS zone, even under the same cluster name', async () => {
    const bench = await openBench();
    const old = await buildCluster(bench, 'foo-aaaaa', { until: 'balancers' });
    await buildCluster(bench, 'myfoo-bbbbb', { until: 'balancers' });
    await maker(bench).record('shop.example.com', old.balancer.hostname);
    expect(names((await bench.sweep({ infraId: 'foo-aaaaa' })).kept)).toEqual(['shop.example.com']);
    await buildCluster(bench, 'foo-ccccc', { until: 'balancers' });
    const before = bench.inventory();
    expect(names(before.filter(({ kind }) => kind === 'ibm_cis_dns_record'))).toHaveLength(5);
    const { deleted, kept } = await bench.sweep(old.scope);
    expect([deleted, names(kept)]).toEqual([[], ['api-int.foo.example.com', 'api.foo.example.com']]);
    expect(bench.inventory()).toEqual(before);
  });

  it('when openshift-install built the cluster, which is not reported as clean', async () => {
    const bench = await openBench();
    const make = maker(bench);
    const workspace = await make.workspace(`${id}-power-iaas`);
    const place = {
      workspace,
      image: await make.image(workspace, `rhcos-${id}`),
      dhcp: await make.dhcp(workspace, id),
    };
    await make.volume(workspace, await make.machine(place, `${id}-master-0`));
    const balancer = await make.balancer(
      await make.subnet(await make.vpc(`vpc-${id}`), `vpc-subnet-${id}`),
      `${id}-loadbalancer`,
    );
    await make.record('api.demo.example.com', balancer.hostname);
    const before = bench.inventory();
    for (const scope of [onlyId, { ...onlyId, resourceGroupId: bench.groups.main, stateIds: new Set<string>() }]) {
      const { left } = await bench.sweep(scope);
      expect(left).toHaveLength(9);
      for (const { blockedBy } of left) expect(blockedBy).toContain('no tag or state shows that we built it');
    }
    expect(bench.inventory()).toEqual(before);
  });

  it('when exported stacks built some stages, but for the keys that we minted', async () => {
    const bench = await openBench();
    const exported = await buildCluster(bench, id, { owner: 'external', until: 'network' });
    const theirs = await maker(bench).apiKey(exported.serviceId, 'their-own-key');
    const before = bench.inventory().filter(({ name }) => name !== `${id}-operator-key`);
    const make = maker(bench, { owner: id });
    await make.group(exported.vpc, `${id}-sg-api-private`);
    await make.machine(exported, `${id}-master-0`);
    const stages = ['security', 'bootstrap', 'post-bootstrap', 'cluster'];
    const expected = [`${id}-master-0`, `${id}-operator-key`, `${id}-sg-api-private`];
    expect(names((await bench.survey(onlyId, stages)).ours)).toEqual(expected);
    expect(names((await bench.sweep(onlyId)).deleted)).toEqual(expected);
    expect(bench.inventory()).toEqual(before);
    expect(names(before)).toContain(theirs.name);
  });
});

describe('among look-alikes', () => {
  const ourNames = {
    serviceId: `${id}-operator-storage`,
    workspace: `${id}-power-iaas`,
    storage: `${id}-image-registry`,
    vpc: `vpc-${id}`,
    subnet: `${id}-vpcsubnet-us-south-2`,
    group: `${id}-sg-api-public`,
    gateway: `${id}-tg`,
    balancer: `kube-${id}-${'a1'.repeat(16)}`,
    machine: `${id}-worker-q9z4c`,
    image: `rhcos-${id}`,
    key: `${id}-key`,
    dhcp: `${id}-network`,
  };
  const untaggable = ['key', 'dhcp'];
  const inNoGroup = ['serviceId', 'machine', 'image', ...untaggable];
  /** How to make one, and whether it is then ours. */
  const guises = {
    tagged: { ours: true, owner: id },
    untagged: { ours: true },
    renamed: { ours: true, owner: id, rename: (name) => name.replace(id, 'renamed'), not: untaggable },
    prefixed: { ours: false, rename: (name) => `my${name}` },
    suffixed: { ours: false, rename: (name) => `${name}-2` },
    longerId: { ours: false, rename: (name) => name.replace(id, `${id}-b2c4d`) },
    shorterId: { ours: false, rename: (name) => name.replace(id, id.slice(1)) },
    othersTag: { ours: false, owner: `${id}2`, not: untaggable },
    otherGroup: { ours: false, group: 'other', not: inNoGroup },
  };
  const item = fc
    .record({ kind: fc.constantFrom(...Object.keys(ourNames)), guise: fc.constantFrom(...Object.keys(guises)) })
    .filter(({ kind, guise }) => !guises[guise].not?.includes(kind));
  const nameOf = ({ kind, guise }) => guises[guise].rename?.(ourNames[kind]) ?? ourNames[kind];

  it('all that is ours goes, and all else stays', async () => {
    const items = fc.uniqueArray(item, {
      minLength: 12,
      maxLength: 20,
      selector: (each) => `${each.kind} ${nameOf(each)}`,
    });
    const property = fc.property(items, fc.boolean(), async (all, hasMetadata) => {
      // A cluster lives in one workspace, so one of our own would end the search for the borrowed one.
      const drawn = all.filter(({ kind, guise }) => hasMetadata || kind !== 'workspace' || !guises[guise].ours);
      const bench = await openBench();
      const { workspace, vpc, subnet } = await userNetwork(bench);
      const user = maker(bench);
      const place = { workspace, image: await user.image(workspace, 'aix'), dhcp: await user.dhcp(workspace, 'lab') };
      const parents = {
        subnet: vpc,
        group: vpc,
        balancer: subnet,
        machine: place,
        image: workspace,
        key: workspace,
        dhcp: workspace,
      };
      async function add(ours: boolean) {
        for (const each of drawn.filter(({ guise }) => guises[guise].ours === ours)) {
          const { owner, group = 'main' } = guises[each.guise];
          const parent = parents[each.kind] ? [parents[each.kind]] : [];
          await maker(bench, { owner, group: bench.groups[group] })[each.kind](...parent, nameOf(each));
        }
      }
      await add(false);
      const theirs = bench.inventory();
      await maker(bench, { owner: id }).storage(`${id}-cos`);
      await add(true);

      const metadata = { resourceGroupId: bench.groups.main, borrowed: { workspaceGuid: workspace.guid } };
      const { left } = await bench.sweep({ ...onlyId, ...(hasMetadata && metadata) });
      expect(left).toEqual([]);
      expect(bench.inventory()).toEqual(theirs);
    });
    await fc.assert(property, { seed: 4, numRuns: 15, endOnFailure: true });
  });
});
