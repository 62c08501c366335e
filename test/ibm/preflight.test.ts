import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDocument } from 'yaml';
import { parseInstallConfig } from '../../src/config/install-config.js';
import { accountProblems } from '../../src/ibm/preflight/index.js';
import { nameProblems, userDataProblems } from '../../src/ibm/preflight/limits.js';
import { areComplete, mayHold } from '../../src/ibm/preflight/roles.js';
import { openBench } from './bench.ts';
import { maker, userNetwork } from './builder.ts';

const everyStack = 'iam workspace image network security bootstrap-ignition bootstrap load-balancers cluster'.split(
  ' ',
);

function configWith(changes = {}, platform = {}) {
  const document = parseDocument(
    readFileSync(new URL('../../fixtures/demo/install-config.yaml', import.meta.url), 'utf8'),
  );
  for (const [path, value] of Object.entries(changes)) document.setIn(path.split('.'), value);
  const config = parseInstallConfig(Buffer.from(document.toString()), 'install-config.yaml');
  return { ...config, platform: { ...config.platform, resourceGroup: 'main', ...platform } };
}
const onNetwork = (cidr) => ({ 'networking.machineNetwork': [{ cidr }] });

async function problems(cloud, config, subject = {}, skipped = []) {
  const whole = { config, applying: everyStack, planned: everyStack, ownRecords: async () => [], ...subject };
  return (await accountProblems(cloud, whole, skipped)).map(({ level, message }) => `${level} ${message}`);
}
const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test('every failure is reported at once with its setting, and nothing is changed', async () => {
  const bench = await openBench();
  const make = maker(bench);
  expect(await problems(bench.cloud, configWith())).toEqual([]);

  for (let index = 0; index < 10; index++) {
    await make.vpc(`vpc-${index}`);
    await bench.api.transit('/transit_gateways', { name: `tg-${index}`, location: index < 5 ? 'eu-de' : 'us-east' });
  }
  await make.record('api.demo.example.com', 'other.lb.appdomain.cloud');
  const before = bench.inventory();
  const config = configWith(onNetwork('10.240.64.0/24'), { resourceGroup: 'missing' });
  config.controlPlane.sysType = 's1122';
  expect(await problems(bench.cloud, config)).toEqual(
    like(
      /^refusal .*no resource group "missing".*powervsResourceGroup/s,
      /^refusal controlPlane.platform.powervs.sysType: dal10 has no s1122. Use one of s922/,
      /^refusal metadata.name: the DNS record api.demo.example.com exists/,
      /^refusal networking.machineNetwork: 10.240.64.0\/24 overlaps 10.240.64.0\/18/,
      /^refusal platform.powervs.vpcName: there are 10 VPCs in us-south/,
      /^refusal platform.powervs.tgName: there are 10 transit gateways in the account/,
    ),
  );
  expect(bench.inventory()).toEqual(before);

  const ownRecords = async () => ['api.demo.example.com'];
  expect(await problems(bench.cloud, configWith(), { ownRecords }, ['quotas'])).toEqual([]);
  expect(await problems(bench.cloud, configWith(), { applying: ['iam'], planned: ['iam'] })).toEqual([]);
});

test('what the config names must exist, in the right place', async () => {
  const bench = await openBench();
  await bench.api.transit('/transit_gateways', { name: 'far', location: 'eu-de' });
  const named = { zone: 'dal99', vpcName: 'none', workspaceGuid: crypto.randomUUID(), transitGateway: 'far' };
  const found = await problems(bench.cloud, configWith({ baseDomain: 'example.org' }, named));
  expect(found.sort()).toEqual(
    like(
      /^refusal baseDomain: .*example.org/,
      /^refusal platform.powervs.serviceInstanceGUID: there is no workspace/,
      /^refusal platform.powervs.tgName: far routes only within eu-de/,
      /^refusal platform.powervs.vpcName: there is no VPC/,
      /^refusal platform.powervs.zone: Power VS has no zone dal99/,
    ),
  );
});

test('the API, not our table, says whether a zone will do', async () => {
  const { cloud } = await openBench();
  const newer = configWith({ 'platform.powervs.zone': 'dal16' });
  expect(newer.warnings).toEqual(like(/dal16 is not among the known zones/));
  expect(await problems(cloud, newer)).toEqual([]);
  newer.controlPlane.sysType = 's922';
  expect(await problems(cloud, newer)).toEqual(like(/^refusal .*dal16 has no s922. Use one of s1022, s1122/));

  const get = async (zone) => ({ ...(await cloud.zones.get(zone)), capabilities: { 'power-edge-router': false } });
  expect(await problems({ ...cloud, zones: { get } }, configWith())).toEqual(
    like(/^refusal platform.powervs.zone: dal10 has no Power Edge Router/),
  );
});

test('a borrowed gateway must have room for the connections that it lacks', async () => {
  const bench = await openBench();
  const make = maker(bench);
  const { workspace, gateway } = await userNetwork(bench);
  await make.connection(gateway, 'shared', workspace);
  const onGateway = (more = {}) => problems(bench.cloud, configWith({}, { transitGateway: 'shared', ...more }));
  for (let index = 0; index < 4; index++) {
    expect(await onGateway()).toEqual([]);
    await make.connection(gateway, `other-${index}`, await make.workspace(`other-${index}`));
  }
  expect(await onGateway()).toEqual(
    like(/^refusal platform.powervs.tgName: there are 5 power_virtual_server connections .*Name another gateway/),
  );
  expect(await onGateway({ workspaceGuid: workspace.guid })).toEqual([]);
});

test('the machine network may overlap nothing on the gateway but our own network', async () => {
  const bench = await openBench();
  const make = maker(bench);
  const { vpc, workspace, gateway } = await userNetwork(bench);
  const neighbour = await make.workspace('neighbour');
  await make.connection(gateway, 'neighbour', neighbour);
  await make.dhcp(neighbour, 'theirs');
  await make.inside(workspace, 'services/dhcp', { name: 'demo-network', cidr: '192.168.18.0/24' });
  await bench.api.vpc(`/vpcs/${vpc.id}/address_prefixes`, { cidr: '172.20.0.0/20', zone: { name: 'us-south-1' } });
  const borrowed = { vpcName: 'shared', workspaceGuid: workspace.guid, transitGateway: 'shared' };
  const on = (cidr) => problems(bench.cloud, configWith(onNetwork(cidr), borrowed));

  expect(await on('192.168.18.0/24')).toEqual([]);
  expect(await on('192.168.0.0/24')).toEqual(like(/^refusal .*overlaps 192.168.0.0\/24, the network DHCPSERVERtheirs/));
  expect(await on('172.20.3.0/24')).toEqual(like(/^refusal .*overlaps 172.20.0.0\/20, a prefix of VPC/));
  bench.faults({ requests: [{ path: `${neighbour.guid}/networks`, status: 403 }] });
  expect(await on('192.168.0.0/24')).toEqual(like(/^warning .*not compared with the gateway's connection neighbour/));
});

test("an Internal cluster's zone is looked for in DNS Services", async () => {
  const bench = await openBench();
  const config = { ...configWith(), publish: 'Internal' };
  expect(await problems(bench.cloud, config)).toEqual(like(/^refusal baseDomain: no DNS Services instance/));
  bench.account.seed({ ...config.platform, baseDomain: config.baseDomain, publish: 'Internal' });
  expect(await problems(bench.cloud, config)).toEqual([]);
});

test('a check that gets no answer is a warning', async () => {
  const bench = await openBench();
  bench.faults({ requests: ['/v2/groups', '/datacenters', '/vpcs', '/zones'].map((path) => ({ path, status: 403 })) });
  expect(await problems(bench.cloud, configWith())).toEqual(
    ['access', 'zone', 'dns', 'quotas'].map((check) =>
      expect.stringMatching(`^warning Could not check ${check}: .*403`),
    ),
  );
});

test('missing access is refused only when IAM shows all, and says what the owners must add', async () => {
  const bench = await openBench();
  const make = maker(bench);
  const { vpc, workspace } = await userNetwork(bench);
  const serviceId = await make.serviceId('installer');
  const cloud = bench.connect(undefined, (await make.apiKey(serviceId, 'key')).apikey);
  const grant = (scope, ...roles) =>
    bench.api.iam('/v1/policies', {
      type: 'access',
      subjects: [{ attributes: [{ name: 'iam_id', value: serviceId.iam_id }] }],
      roles: roles.map((role) => ({ role_id: `crn:v1:bluemix:public:iam::::${role}` })),
      resources: [
        {
          attributes: Object.entries({ accountId: bench.account.id, ...scope }).map(([name, value]) => ({
            name,
            value,
          })),
        },
      ],
    });
  await grant({ serviceType: 'service' }, 'role:Viewer', 'serviceRole:Reader');
  await grant({ resourceType: 'resource-group' }, 'role:Viewer');
  await grant({ serviceName: 'power-iaas' }, 'serviceRole:Manager');
  await grant({ serviceName: 'is', resourceGroupId: bench.groups.other }, 'role:Editor');
  const config = configWith({}, { vpcName: 'shared', workspaceGuid: workspace.guid, transitGateway: 'shared' });
  const applying = (...stacks) => problems(cloud, config, { applying: stacks, planned: stacks });

  expect(await applying('workspace', 'image', 'cluster')).toEqual([]);
  const [doubt] = await applying('network', 'security');
  expect(doubt).toMatch(/^warning IBMCLOUD_API_KEY/);
  expect(doubt).toContain(`a vpc connection to ${vpc.crn}`);
  expect(doubt).toContain(`a power_virtual_server connection to ${workspace.crn}`);
  expect(doubt).toContain('an inbound rule for TCP port 443 from 0.0.0.0/0');

  await grant({ serviceType: 'platform_service' }, 'role:Viewer');
  expect(await applying('iam')).toEqual(like(/^refusal IBMCLOUD_API_KEY: .* lacks .*Administrator on is/s));
});

test("an access group's policies count, on every page", async () => {
  const { grantsOfCaller } = await import('../../src/ibm/api/grants.js');
  const pages = [[{ id: 'first' }], [{ id: 'second' }]];
  const session = {
    accountId: async () => 'account',
    callerId: async () => 'IBMid-1',
    clientOptions: () => ({ serviceUrl: 'http://127.0.0.1', authenticator: { authenticate() {} } }),
    call: async (_service, name, reply, send) =>
      reply.parse(name === 'list access groups' ? { total_count: 2, groups: pages.shift() } : await send()),
  };
  const editor = {
    resource: { attributes: [{ key: 'serviceName', operator: 'stringEquals', value: 'is' }] },
    control: { grant: { roles: [{ role_id: 'crn:v1:bluemix:public:iam::::role:Editor' }] } },
  };
  const listV2Policies = async ({ accessGroupId }) => ({ policies: accessGroupId === 'second' ? [editor] : [] });
  const { iamId, grants } = await grantsOfCaller(session, { listV2Policies });
  expect(mayHold(grants, { service: 'is', roles: ['Operator'], groupId: 'any' })).toBe(true);
  expect(mayHold(grants, { service: 'is', roles: ['Administrator'] })).toBe(false);
  expect(mayHold(grants, { service: 'transit', roles: ['Viewer'] })).toBe(false);
  expect(areComplete(iamId, grants)).toBe(false);
});

test('user data and names are measured before anything exists', async () => {
  const config = configWith();
  const refused = (size) => userDataProblems(config, Buffer.alloc(size)).length > 0;
  await fc.assert(
    fc.property(fc.integer({ min: 40_000, max: 55_000 }), (size) => refused(size) === size > 47_250),
    { seed: 1 },
  );
  const bundled = { ...config, additionalTrustBundle: Array.from({ length: 20 }, (_, n) => `${n}`.padEnd(2000, 'x')) };
  expect(userDataProblems(bundled, undefined)[0].message).toMatch(/^additionalTrustBundle: .* 63000/);

  expect(nameProblems({ config: configWith({ 'metadata.name': 'a'.repeat(31) }) })).toEqual([]);
  expect(nameProblems({ config: configWith({ 'metadata.name': '4demo' }) })[0].message).toMatch(/^metadata.name/);
  const facts = { masters: [47, 48].map((length) => ({ name: 'm'.repeat(length) })), subnetNames: [] };
  expect(nameProblems({ config, facts }).map(({ message }) => message)).toEqual(like(/m{48} is longer than 47/));
});
