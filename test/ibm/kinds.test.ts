import { describe, expect, it } from 'vitest';
import { findBorrowed } from '../../src/ibm/borrowed.js';
import { ibmTagger, powerVsKinds } from '../../src/ibm/kinds/index.js';
import { openBench, vpcRegion, zone } from './bench.ts';
import { buildCluster, maker, userNetwork } from './builder.ts';

const id = 'demo-x7k2p';

function table(bench, scope = {}) {
  const kinds = powerVsKinds(bench.cloud, { infraId: id, resourceGroupId: bench.groups.main, ...scope });
  return Object.fromEntries(kinds.map((kind) => [kind.type, kind]));
}

describe('get and match', () => {
  it("give Terraform's ID for each kind, and nothing once it is gone", async () => {
    const bench = await openBench();
    const made = await buildCluster(bench, id, { until: 'machines' });
    const kinds = table(bench);
    const inWorkspace = { pi_cloud_instance_id: made.workspace.guid };
    const lb = made.balancer.id;
    const plans = [
      ['ibm_iam_service_id', { name: `${id}-operator-ingress` }],
      ['ibm_iam_service_policy', { iam_id: made.serviceId.iam_id, description: 'ingress on is' }],
      ['ibm_resource_instance', { name: `${id}-power-iaas`, service: 'power-iaas', location: zone }],
      ['ibm_resource_instance', { name: `${id}-cos`, service: 'cloud-object-storage', location: 'global' }],
      ['ibm_cos_bucket', { bucket_name: `${id}-bootstrap-ign`, resource_instance_id: made.storage.id }],
      ['ibm_pi_key', { ...inWorkspace, pi_key_name: `${id}-key` }],
      ['ibm_pi_image', { ...inWorkspace, pi_image_name: `rhcos-${id}` }],
      ['ibm_pi_dhcp', { ...inWorkspace, pi_dhcp_name: `${id}-network` }],
      ['ibm_pi_instance', { ...inWorkspace, pi_instance_name: `${id}-master-0` }],
      ['ibm_is_vpc', { name: `vpc-${id}` }],
      ['ibm_is_subnet', { name: made.subnet.name, vpc: made.vpc.id }],
      ['ibm_tg_gateway', { name: `${id}-tg` }],
      ['ibm_tg_connection', { name: `tg-${id}-vpc`, gateway: made.gateway.id, network_id: made.vpc.crn }],
      ['ibm_is_security_group', { name: made.group.name, vpc: made.vpc.id }],
      ['ibm_is_security_group_rule', { name: `${id}-ingress-443`, group: made.vpc.default_security_group.id }],
      ['ibm_is_lb', { name: made.balancer.name }],
      ['ibm_is_lb_pool', { lb, name: 'api' }],
      ['ibm_is_lb_listener', { lb, port: 6443 }],
      ['ibm_is_lb_pool_member', { lb, pool: `${lb}/${made.pool.id}`, port: 6443, target_address: '192.168.0.10' }],
      [
        'ibm_cis_dns_record',
        { cis_id: bench.dns.instanceCrn, domain_id: bench.dns.zoneId, name: 'api.demo.example.com' },
      ],
    ] as const;
    const states = [['ibm_resource_tag', made.serviceId.crn]];
    for (const [type, planned] of plans) {
      const found = await kinds[type].match(planned);
      expect(found, type).toMatchObject({ kind: type, health: 'ready' });
      expect(bench.inventory(), type).toContainEqual(expect.objectContaining({ kind: type, id: found.id }));
      expect(await kinds[type].get({ id: found.id }), type).toEqual(found);
      states.push([type, found.id]);
    }
    expect(await kinds.ibm_resource_tag.get({ id: made.serviceId.crn })).toMatchObject({ health: 'ready' });
    expect(await kinds.ibm_is_subnet.match({ name: made.subnet.name })).toBeUndefined();
    expect(await kinds.ibm_pi_instance.match({ pi_instance_name: `${id}-master-0` })).toBeUndefined();

    bench.faults({ requests: [{ path: '/pvm-instances/', status: 500 }] });
    const machine = { id: bench.idOf('ibm_pi_instance', `${id}-master-0`) };
    await expect(kinds.ibm_pi_instance.get(machine)).rejects.toMatchObject({ exitCode: 4 });
    bench.faults({});
    await bench.sweep(made.scope);
    for (const [type, stateId] of states) expect(await kinds[type].get({ id: stateId }), type).toBeUndefined();
    for (const [type, planned] of plans) expect(await kinds[type].match(planned), type).toBeUndefined();
  });

  it('tell a running import and a failed machine from what is ready', async () => {
    const bench = await openBench();
    const made = await buildCluster(bench, id, { until: 'network' });
    const inWorkspace = { pi_cloud_instance_id: made.workspace.guid };
    bench.faults({
      fail: [{ kind: 'ibm_pi_instance', name: 'master-1' }],
      latencies: ['image.import', 'instance.lease_to_ok'].map((operation) => ({ operation, seconds: 'never' })),
    });
    const make = maker(bench, { owner: id });
    await make.importJob(made.workspace, `next-${id}`);
    for (const index of [0, 1]) await make.machine(made, `${id}-master-${index}`);
    const kinds = table(bench);
    expect((await kinds.ibm_pi_image.match({ ...inWorkspace, pi_image_name: `next-${id}` })).health).toBe('pending');
    const masters = [0, 1].map((n) =>
      kinds.ibm_pi_instance.match({ ...inWorkspace, pi_instance_name: `${id}-master-${n}` }),
    );
    expect(await Promise.all(masters)).toMatchObject([
      { health: 'ready' },
      { health: 'failed', status: expect.stringMatching(/^ERROR: ./) },
    ]);
  });

  it("refuse what is someone else's, and share the calls of one moment", async () => {
    const bench = await openBench();
    await maker(bench, { owner: 'external' }).vpc(`vpc-${id}`);
    await maker(bench).vpc('plain');
    await maker(bench, { group: bench.groups.other }).workspace(`${id}-power-iaas`);
    await maker(bench).record('api.demo.example.com', 'elsewhere.example.net');
    const kinds = table(bench);
    await expect(kinds.ibm_is_vpc.match({ name: `vpc-${id}` })).rejects.toThrow(/vpc-demo-x7k2p .*owner:external/);
    await expect(kinds.ibm_is_vpc.match({ name: 'plain' })).rejects.toThrow('nothing shows that it is ours');
    expect(await table(bench, { owner: 'external' }).ibm_is_vpc.match({ name: `vpc-${id}` })).toBeDefined();
    const workspace = { name: `${id}-power-iaas`, service: 'power-iaas', location: zone };
    expect(await kinds.ibm_resource_instance.match(workspace)).toBeUndefined();
    const record = { cis_id: bench.dns.instanceCrn, domain_id: bench.dns.zoneId, name: 'api.demo.example.com' };
    await expect(kinds.ibm_cis_dns_record.match(record)).rejects.toThrow(
      /api.demo.example.com .*elsewhere.example.net/,
    );

    const earlier = bench.calls();
    await Promise.all(['a', 'b', 'c'].map((name) => kinds.ibm_iam_service_id.match({ name })));
    expect(bench.calls() - earlier).toBe(1);
  });
});

it('reads and changes tags, and reports an error inside a 200', async () => {
  const bench = await openBench();
  const tagger = ibmTagger(bench.cloud);
  const { crn } = await maker(bench).serviceId('robot');
  expect(tagger.handleOf('ibm_iam_service_id', { crn })).toBe(crn);
  expect(tagger.handleOf('ibm_cos_bucket', { crn })).toBeUndefined();
  await tagger.change(crn, { attach: ['a:1', 'b:2'], detach: [] });
  await tagger.change(crn, { attach: [], detach: ['a:1'] });
  expect(await tagger.read(crn)).toEqual(['b:2']);
  bench.faults({ dropTags: [{}] });
  expect((await tagger.change(crn, { attach: ['c:3'], detach: [] }))?.what).toContain(crn);
});

describe('findBorrowed', () => {
  const base = (bench) => ({ infraId: id, zone, vpcRegion, resourceGroupId: bench.groups.main, vpcSubnets: [] });

  it('answers the same before and after we add our parts, and shows them to the next cluster', async () => {
    const bench = await openBench();
    const { vpc, subnet, workspace, gateway } = await userNetwork(bench);
    const make = maker(bench);
    await make.rule(vpc, 'web', 80);
    await make.rule(vpc, 'office', 443, '10.0.0.0/8');
    await make.connection(gateway, 'theirs', vpc);
    const network = { ...base(bench), workspaceGuid: workspace.guid, vpcName: vpc.id };
    const wanted = { ...network, vpcSubnets: [subnet.name], transitGateway: gateway.name };
    const answer = {
      workspace: { guid: workspace.guid, crn: workspace.crn },
      vpc: {
        id: vpc.id,
        crn: vpc.crn,
        defaultGroupId: vpc.default_security_group.id,
        subnetIds: [subnet.id],
        openPorts: [80],
      },
      gateway: { id: gateway.id, connected: { vpc: true, workspace: false } },
    };
    expect(await findBorrowed(bench.cloud, wanted)).toEqual(answer);
    expect((await findBorrowed(bench.cloud, network)).gateway).toBeUndefined();
    await make.rule(vpc, `${id}-ingress-443`, 443);
    await make.connection(gateway, `tg-${id}-workspace`, workspace);
    expect(await findBorrowed(bench.cloud, wanted)).toEqual(answer);
    expect(await findBorrowed(bench.cloud, { ...network, infraId: 'next-aaaaa' })).toMatchObject({
      vpc: { openPorts: [80, 443] },
      gateway: { id: gateway.id, connected: { vpc: true, workspace: true } },
    });
    expect(await findBorrowed(bench.cloud, base(bench))).toEqual({});
  });

  it('refuses what is missing or in the wrong place', async () => {
    const bench = await openBench();
    const { workspace } = await userNetwork(bench);
    const make = maker(bench);
    await make.vpc('empty');
    const cases = [
      [{ workspaceGuid: '11111111-2222-3333-4444-555555555555' }, 'there is no workspace'],
      [{ workspaceGuid: (await make.storage('files')).guid }, 'not a workspace'],
      [{ workspaceGuid: workspace.guid, zone: 'lon04' }, 'is in dal10, not in lon04'],
      [{ workspaceGuid: workspace.guid, resourceGroupId: bench.groups.other }, 'not in the resource group'],
      [{ vpcName: 'share' }, 'vpcName: there is no VPC in us-south'],
      [{ vpcName: 'empty' }, 'has no subnet'],
      [{ vpcName: 'shared', vpcSubnets: ['shared-2'] }, 'vpcSubnets: there is no subnet'],
      [{ transitGateway: 'nope' }, 'tgName: there is no transit gateway'],
    ] as const;
    for (const [wanted, message] of cases) {
      const refusal = { exitCode: 3, message: expect.stringContaining(message) };
      await expect(findBorrowed(bench.cloud, { ...base(bench), ...wanted })).rejects.toMatchObject(refusal);
    }
  });
});
