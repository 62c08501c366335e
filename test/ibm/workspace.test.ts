import { describe, expect, it } from 'vitest';
import { powerVsKinds } from '../../src/ibm/kinds/index.js';
import { controlPlaneLeases } from '../../stages/powervs/tasks/leases.js';
import { router } from '../../stages/powervs/tasks/router.js';
import { openBench, zone } from './bench.ts';
import { buildCluster, maker, userNetwork } from './builder.ts';

const id = 'demo-x7k2p';

function run(bench, task, { guid }, inputs = {}, pacing = {}) {
  const pace = { signal: new AbortController().signal, interval: () => 1, waitingFor() {}, ...pacing };
  return task({ ibm: async () => bench.cloud }).run({ cluster: { zone }, workspace_guid: guid, ...inputs }, pace);
}

const match = (bench, type, { guid }, planned) =>
  powerVsKinds(bench.cloud, { infraId: id, resourceGroupId: bench.groups.main })
    .find((kind) => kind.type === type)
    .match({ pi_cloud_instance_id: guid, ...planned });

describe.each([403, 404])('a workspace that answers %i', (status) => {
  const age = (bench, { guid }) =>
    bench.account.tables.instances.update(guid, { createdAt: new Date(Date.now() - 11 * 60_000).toISOString() });

  it('holds the router back while it is new, and then gives its error', async () => {
    const bench = await openBench();
    const { workspace } = await buildCluster(bench, id, { until: 'workspace' });
    const fault = { path: '^/v1/workspaces/', status, message: 'unheard of' };
    bench.faults({ requests: [{ ...fault, times: 3 }] });
    expect(await run(bench, router, workspace)).toEqual({ router_active: true });

    bench.faults({ requests: [fault] });
    const waits = [];
    const waitingFor = (what) => waits.push(what) === 2 && age(bench, workspace);
    await expect(run(bench, router, workspace, {}, { waitingFor })).rejects.toMatchObject({
      status,
      message: expect.stringContaining('unheard of'),
    });
    expect(waits).toEqual(Array(2).fill(expect.stringContaining('the new workspace to answer')));
  });

  it('holds the key and the image back while it is new, and nothing else', async () => {
    const bench = await openBench();
    const workspace = await maker(bench, { owner: id }).workspace(`${id}-power-iaas`);
    bench.faults({ requests: [{ path: '/(ssh-keys|images|pvm-instances)$', status }] });
    const first = ['ibm_pi_key', 'ibm_pi_image'];
    for (const type of first) expect(await match(bench, type, workspace)).toMatchObject({ health: 'pending' });
    await expect(match(bench, 'ibm_pi_instance', workspace)).rejects.toMatchObject({ status });
    age(bench, workspace);
    for (const type of first) await expect(match(bench, type, workspace)).rejects.toMatchObject({ status });
  });
});

it('a workspace that is listed as a composite instance is found and destroyed', async () => {
  const bench = await openBench();
  const before = bench.inventory();
  bench.faults({ compositeWorkspaces: true });
  const { workspace } = await buildCluster(bench, id, { until: 'image' });
  const planned = { name: workspace.name, service: 'power-iaas', location: zone };
  expect(await match(bench, 'ibm_resource_instance', workspace, planned)).toMatchObject({ id: workspace.crn });
  await bench.sweep({ infraId: id });
  expect(bench.inventory()).toEqual(before);
});

it('leases are matched by MAC address, in any order and beside a stale one', async () => {
  const bench = await openBench();
  const made = await buildCluster(bench, id, { until: 'network' });
  bench.faults({ staleLease: true });
  for (const index of [0, 1, 2]) await maker(bench).machine(made, `${id}-master-${index}`);
  const power = bench.cloud.power({ guid: made.workspace.guid, zone });
  const machines = (await power.machines.list()).map(({ serverName, networks }) => [
    serverName,
    networks[0].macAddress,
  ]);
  const inputs = { dhcp_id: made.dhcp.id, control_plane_macs: Object.fromEntries(machines) };
  const { control_plane_addresses: addresses } = await run(bench, controlPlaneLeases, made.workspace, inputs);
  expect(await power.leases(made.dhcp.id)).toHaveLength(4);
  expect(Object.entries(addresses)).toEqual(
    machines.map(([name, mac]) => [name, bench.account.tables.leases.find({ mac }).address]),
  );
});

describe('a failed DHCP server with no network', () => {
  const planned = { pi_dhcp_name: `${id}-network` };
  async function failDhcp(bench, workspace) {
    bench.faults({ fail: [{ kind: 'ibm_pi_dhcp' }] });
    const server = await maker(bench).dhcp(workspace, planned.pi_dhcp_name);
    bench.account.tables.networks.delete(server.network.id);
    return `${workspace.guid}/${server.id}`;
  }

  it('is replaced or destroyed in a workspace that is ours alone', async () => {
    const bench = await openBench();
    const before = bench.inventory();
    const { workspace } = await buildCluster(bench, id, { until: 'image' });
    const server = await failDhcp(bench, workspace);
    expect(await match(bench, 'ibm_pi_dhcp', workspace, planned)).toMatchObject({ id: server, health: 'failed' });
    const { deleted, left } = await bench.sweep({ infraId: id });
    expect([deleted.map((each) => each.id), left]).toEqual([expect.arrayContaining([server]), []]);
    expect(bench.inventory()).toEqual(before);
  });

  it.each(['borrowed', 'shared'])('is left alone in a workspace that is %s', async (how) => {
    const bench = await openBench();
    const borrow = how === 'borrowed' ? await userNetwork(bench) : {};
    const { workspace, scope } = await buildCluster(bench, id, { borrow, until: 'image' });
    if (how === 'shared') await buildCluster(bench, 'next-m4q8r', { borrow: { workspace }, until: 'workspace' });
    const server = await failDhcp(bench, workspace);
    expect(await match(bench, 'ibm_pi_dhcp', workspace, planned)).toBeUndefined();
    expect((await bench.sweep(scope)).kept).toContainEqual(
      expect.objectContaining({ id: server, reason: expect.stringContaining('nothing shows whose it is') }),
    );
    expect(bench.inventory().map((each) => each.id)).toContain(server);
  });
});
