import { expect, test } from 'vitest';
import { named } from '../../src/sandbox/account/identity.js';
import { reachService } from '../../src/sandbox/cluster/powervs/egress.js';
import { internet, poolAt } from '../../src/sandbox/cluster/powervs/routes.js';
import { openCloud } from './cloud-fixture.ts';

const workspaceId = '00000000-0000-4000-8000-000000000001';
const machine = { workspaceId, address: '192.168.0.5' };
const iamTarget = {
  crn: 'crn:v1:bluemix:public:iam-svcs:global:::endpoint:private.iam.cloud.ibm.com',
  resource_type: 'provider_cloud_service',
};

/** A VPC with a private zone and a resolver that is still disabled, and a machine network with no SNAT that asks it. */
async function privateSite() {
  const cloud = await openCloud({ publish: 'Internal', vpcName: 'office', workspaceGuid: workspaceId });
  const { tables } = cloud.account;
  const [[vpc], [zone], subnets] = [tables.vpcs.all(), tables.dnsZones.all(), tables.subnets.all()];
  const dns = cloud.client('PRIVATE_DNS_API', { prefix: `/instances/${zone.instanceId}` });
  const locations = [{ subnet_crn: subnets[0].crn, enabled: true }];
  const resolver = (await dns('POST', '/custom_resolvers', { name: 'resolver', locations })).body;
  const dnsServers = [resolver.locations[0].dns_server_ip];
  const network = tables.networks.put({
    ...named('machines'),
    workspaceId,
    cidr: '192.168.0.0/24',
    dnsServers,
    tags: [],
  });
  tables.dhcpServers.put({ ...named('dhcp'), workspaceId, networkId: network.id, snat: false });
  for (const networkCrn of [vpc.crn, tables.instances.get(workspaceId).crn])
    tables.connections.put({ ...named('link'), gatewayId: 'gateway', networkCrn, status: 'attached' });
  const enable = (enabled) => dns('PATCH', `/custom_resolvers/${resolver.id}`, { enabled });
  return { api: cloud.vpc, tables, vpc, zone, subnets, dns, locations, resolver, enable };
}

test('a private name resolves only through an enabled resolver in a permitted VPC', async () => {
  const { tables, vpc, zone, dns, enable } = await privateSite();
  const record = { name: 'api-int', type: 'CNAME', rdata: { cname: 'lb.example.net' } };
  await dns('POST', `/dnszones/${zone.id}/resource_records`, record);
  const ask = (source) => () => poolAt(tables, source, 'api-int.example.com', 6443);

  expect(ask(machine)).toThrow('is no enabled resolver');
  await enable(true);
  expect(ask(machine)).toThrow('has no DNS record');
  await dns('POST', `/dnszones/${zone.id}/permitted_networks`, {
    type: 'vpc',
    permitted_network: { vpc_crn: vpc.crn },
  });
  expect(ask(machine)).toThrow('points at lb.example.net');
  expect(ask(internet)).toThrow('has no DNS record');
});

test('a machine whose DNS server is the loopback address reaches nothing by name', async () => {
  const { tables } = await privateSite();
  tables.networks.update(tables.networks.all()[0].id, { dnsServers: ['127.0.0.1'] });
  expect(() => reachService(tables, machine, 'iam.cloud.ibm.com', false)).toThrow('resolves nothing');
  expect(() => poolAt(tables, machine, 'api-int.example.com', 6443)).toThrow('resolves nothing');
});

test('a VPC has one resolver, which holds its subnet and must be disabled before it goes', async () => {
  const { api, subnets, dns, locations, resolver, enable } = await privateSite();
  expect((await dns('POST', '/custom_resolvers', { name: 'second', locations })).status).toBe(409);
  expect((await api('DELETE', `/subnets/${subnets[0].id}`)).status).toBe(409);
  await enable(true);
  expect((await dns('DELETE', `/custom_resolvers/${resolver.id}`)).status).toBe(400);
  await enable(false);
  expect((await dns('DELETE', `/custom_resolvers/${resolver.id}`)).status).toBe(204);
});

test('without SNAT, a service is reached only through an endpoint gateway that admits the machine', async () => {
  const { api, tables, vpc, subnets, enable } = await privateSite();
  await enable(true);
  const reach = (host) => () => reachService(tables, machine, host, false);
  expect(reach('iam.cloud.ibm.com')).toThrow('needs SNAT or a proxy');
  expect(reach('private.iam.cloud.ibm.com')).toThrow('needs an endpoint gateway');

  const gateway = { vpc: { id: vpc.id }, target: iamTarget, ips: [{ subnet: { id: subnets[0].id } }] };
  expect((await api('POST', '/endpoint_gateways', { ...gateway, ips: [...gateway.ips, ...gateway.ips] })).status).toBe(
    400,
  );
  expect((await api('POST', '/endpoint_gateways', gateway)).status).toBe(201);
  expect((await api('POST', '/endpoint_gateways', gateway)).status).toBe(409);
  expect(reach('private.iam.cloud.ibm.com')).toThrow('has no rule that admits 192.168.0.5');
  const rule = {
    direction: 'inbound',
    protocol: 'tcp',
    port_min: 443,
    port_max: 443,
    remote: { cidr_block: '192.168.0.0/24' },
  };
  await api('POST', `/security_groups/${vpc.defaultSecurityGroupId}/rules`, rule);
  expect(reach('private.iam.cloud.ibm.com')).not.toThrow();
});
