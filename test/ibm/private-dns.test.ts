import { expect, test } from 'vitest';
import { findBorrowed } from '../../src/ibm/borrowed.js';
import { gatewayTargets } from '../../src/ibm/endpoints.js';
import { vpcPlace } from '../../src/ibm/private-vpc.js';
import { missingFrom, privateZonesNamed, serveZone } from '../../src/ibm/private-zone.js';
import { baseDomain, names, openBench, vpcRegion, zone } from './bench.ts';
import { buildCluster, maker, userNetwork } from './builder.ts';

const id = 'demo-x7k2p';
const second = 'next-m4q8r';
const pace = { signal: new AbortController().signal, interval: () => 1, waitingFor() {} };
const isPrivateDns = ({ kind }) => /^ibm_dns_(custom_resolver|permitted_network)$/.test(kind);

/** The user's network and private zone. */
async function openOffice() {
  const bench = await openBench();
  const { cloud } = bench;
  bench.account.seed({ resourceGroup: 'main', baseDomain, publish: 'Internal', zone, vpcRegion });
  const network = await userNetwork(bench);
  const [privateZone] = await privateZonesNamed(cloud, baseDomain);
  const place = await vpcPlace(cloud, { platform: { vpcRegion, vpcName: 'shared' } });
  const { resolvers, networks } = cloud.privateDns(privateZone.instance);
  return {
    bench,
    network,
    permit: () => networks(privateZone.zoneId).permit(network.vpc.crn),
    async addResolver() {
      await resolvers.update((await resolvers.create('theirs', [network.subnet.crn])).id, { enabled: true });
    },
    /** An Internal cluster, and the scope that its install directory gives. */
    async build(infraId, until, borrow = network) {
      const additions = await missingFrom(cloud, privateZone, place);
      await serveZone(cloud, { infraId, zone: privateZone, place, additions }, pace);
      const { scope } = await buildCluster(bench, infraId, { borrow, until });
      return { ...scope, dns: undefined, dnsAdditions: additions };
    },
  };
}

test.each([
  ['our workspace and gateway', ['workspace', 'gateway']],
  ['our gateway', ['gateway']],
  ['only the VPC', []],
])('a neighbour with only its network stage keeps what it relies on, if it shares %s', async (_, shared) => {
  const { bench, network, build } = await openOffice();
  const before = bench.inventory();
  const scope = await build(id, 'security');
  const [{ crn }] = gatewayTargets({ vpcRegion, cosRegion: vpcRegion });
  const gateway = await bench.api.vpc('/endpoint_gateways', {
    name: `${id}-vpe-iam`,
    vpc: { id: network.vpc.id },
    target: { crn, resource_type: 'provider_cloud_service' },
    resource_group: { id: bench.groups.main },
  });
  await bench.cloud.tags.attach(gateway.crn, [`installer.resource-owner:${id}`]);
  const borrow = Object.fromEntries(['vpc', 'subnet', ...shared].map((part) => [part, network[part]]));
  const neighbour = await build(second, 'network', borrow);
  const needed = () => bench.inventory().filter((each) => isPrivateDns(each) || each.name.includes('-vpe-'));
  const ids = needed().map((each) => each.id);
  expect(ids).toHaveLength(3);

  for (const known of [scope, { infraId: id }]) {
    const { kept, left } = await bench.sweep(known);
    const reliedOn = kept.filter(({ reason }) => reason.includes(`cluster ${second} relies on it`));
    expect(reliedOn.map((each) => each.id)).toEqual(expect.arrayContaining(ids));
    expect([needed().map((each) => each.id), left]).toEqual([ids, []]);
  }
  await bench.sweep(neighbour);
  await bench.sweep(scope);
  expect(bench.inventory()).toEqual(before);
});

test.each(['network', 'security'])(
  "with the directory lost after %s, a network permitted beside the user's resolver is named",
  async (until) => {
    const { bench, addResolver, build } = await openOffice();
    await addResolver();
    await build(id, until);
    const unproven = [
      { kind: 'ibm_dns_custom_resolver', name: 'theirs' },
      { kind: 'ibm_dns_permitted_network', name: 'shared', reason: expect.stringContaining('install directory') },
    ];
    expect((await bench.survey({ infraId: 'other-aaaaa' })).kept).toEqual([]);
    expect((await bench.survey({ infraId: id })).kept).toMatchObject(unproven);
    expect(await bench.sweep({ infraId: id })).toMatchObject({ kept: unproven, left: [] });
    expect(bench.inventory().filter(isPrivateDns)).toHaveLength(2);
  },
);

test.each([true, false])('a VPC with a public gateway is left as it was (already permitted: %s)', async (permitted) => {
  const { bench, network, permit, build } = await openOffice();
  const { vpc, subnet } = network;
  const gateway = await bench.api.vpc('/public_gateways', {
    name: 'way-out',
    vpc: { id: vpc.id },
    zone: { name: subnet.zone.name },
  });
  await bench.api.vpc(`/subnets/${subnet.id}/public_gateway`, { id: gateway.id }, 'PUT');
  await maker(bench).rule(vpc, 'ssh', 22);
  if (permitted) await permit();
  const before = bench.inventory();

  const wanted = { infraId: id, zone, vpcRegion, resourceGroupId: bench.groups.main, vpcName: vpc.name };
  expect((await findBorrowed(bench.cloud, { ...wanted, vpcSubnets: [] })).vpc).toMatchObject({
    subnetIds: [subnet.id],
    openPorts: [],
  });
  const scope = await build(id, 'security');
  expect(names(bench.inventory().filter(isPrivateDns))).toEqual(['shared', 'shared-custom-resolver']);
  expect((await bench.sweep(scope)).left).toEqual([]);
  expect(bench.inventory()).toEqual(before);
  expect((await bench.api.vpc(`/subnets/${subnet.id}`)).public_gateway.id).toBe(gateway.id);
  await expect(bench.api.vpc(`/public_gateways/${gateway.id}`, undefined, 'DELETE')).rejects.toThrow('409');
});
