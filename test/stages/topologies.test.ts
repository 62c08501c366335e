import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseInstallConfig } from '../../dist/src/config/install-config.js';
import { zoneNames } from '../../dist/src/config/powervs/regions.js';
import { parseSettings } from '../../dist/src/config/settings.js';
import { synthesize } from '../../dist/src/engine/stack/synthesize.js';
import { isStack } from '../../dist/src/engine/steps.js';
import { endpointsFor } from '../../dist/src/ibm/endpoints.js';
import { powerZones, vpcRegions } from '../../dist/src/sandbox/account/regions.js';
import { preview } from '../../dist/stages/powervs/preview.js';
import { steps } from '../../dist/stages/powervs/steps.js';
import { endpointGatewaysFor, routeToStorage, stepsFor } from '../../dist/stages/powervs/topologies.js';
import { valueTypes } from '../../dist/stages/powervs/values.js';

const demo = parse(readFileSync('fixtures/demo/install-config.yaml', 'utf8'));
const mirrored = { imageDigestSources: [{ source: 'quay.io/a', mirrors: ['registry.example.com/a'] }] };
const disconnected = { ...mirrored, publish: 'Internal' };

function configWith(powervs, rest = {}) {
  const platform = { powervs: { zone: 'dal10', powervsResourceGroup: 'Default', ...powervs } };
  return parseInstallConfig(Buffer.from(JSON.stringify({ ...demo, ...rest, platform })), 'install-config.yaml');
}

async function stacksOf(config, names, settings = {}) {
  const session = { config, settings, state: { identity: async () => undefined } };
  const shapes = await preview(session);
  const stacks = stepsFor(
    config,
    steps.map((bind) => bind(session)),
  ).filter(isStack);
  const synthesized = names.map((name) =>
    synthesize(
      { valueTypes },
      stacks.find((stack) => stack.name === name),
      shapes,
      { tags: [], keptByInstaller: true },
    ),
  );
  return Promise.all(synthesized);
}

// The sandbox's table is the independent one, and has a zone that ours lacks.
test.each([...powerZones])('the stacks for %s use its regions and zones', async (zone, { region, vpcRegion }) => {
  const config = configWith({ zone });
  expect(config.warnings).toHaveLength(zoneNames.includes(zone) ? 0 : 1);
  const [workspace, network, storage, balancers, cluster] = await stacksOf(config, [
    'workspace',
    'network',
    'bootstrap-ignition',
    'load-balancers',
    'cluster',
  ]);

  for (const { provider } of [workspace, cluster]) expect(provider.ibm).toEqual([{ region, zone }]);
  for (const { provider } of [storage, balancers]) expect(provider.ibm).toEqual([{ region: vpcRegion }]);
  expect(network.provider.ibm).toEqual([{ region: vpcRegion }, { alias: 'powervs', region, zone }]);
  expect(workspace.resource.ibm_resource_instance.workspace.location).toBe(zone);
  expect(network.resource.ibm_tg_gateway.gateway).toMatchObject({ location: vpcRegion, global: false });
  expect(Object.values(network.resource.ibm_is_subnet).map((subnet) => subnet.zone)).toEqual(
    vpcRegions.get(vpcRegion).slice(0, region === 'mad' ? 2 : 3),
  );
  expect(storage.resource.ibm_cos_bucket.ignition.region_location).toBe(region === 'mad' ? 'eu-de' : vpcRegion);
});

test('a newer zone needs a region, from its name or from the config', () => {
  expect(configWith({ zone: 'eu-de-3' }).platform.region).toBe('eu-de');
  expect(configWith({ zone: 'fra06', region: 'eu-de' })).toMatchObject({
    platform: { zone: 'fra06', vpcRegion: 'eu-de' },
    warnings: [expect.stringContaining('fra06 is not among the known zones')],
  });
  expect(() => configWith({ zone: 'fra06' })).toThrow(/give a newer zone's region/);
  expect(() => configWith({ zone: 'dal18', region: 'wdc' })).toThrow(/Use "dal" for dal18/);
  expect(() => configWith({}, { publish: 'Internal' })).toThrow(/Name it in platform.powervs.vpcName/);
});

test("each of a machine's sizes is the pool's, or else defaultMachinePlatform's, or else OpenShift's", async () => {
  const sizes = fc.record(
    {
      memoryGiB: fc.integer({ min: 4, max: 900 }),
      processors: fc.integer({ min: 4, max: 60 }).map((quarters) => quarters / 4),
      procType: fc.constantFrom('Shared', 'Capped', 'Dedicated'),
      sysType: fc.constantFrom('s922', 's1022', 'e980'),
    },
    { requiredKeys: [], noNullPrototype: true },
  );
  const property = fc.property(sizes, sizes, fc.constantFrom(1, 3, 5), async (common, own, replicas) => {
    const size = { memoryGiB: 32, processors: 0.5, procType: 'Shared', sysType: 's922', ...common, ...own };
    const workers = { processors: 0.5, ...common };
    fc.pre([size, workers].every(({ procType, processors }) => procType !== 'Dedicated' || processors >= 1));
    const config = configWith(
      { defaultMachinePlatform: common },
      { controlPlane: { replicas, platform: { powervs: own } } },
    );
    const stacks = await stacksOf(config, ['bootstrap', 'cluster']);
    expect(stacks.flatMap(({ resource }) => Object.values(resource.ibm_pi_instance))).toMatchObject(
      Array(replicas + 1).fill({
        pi_memory: size.memoryGiB,
        pi_processors: size.processors,
        pi_proc_type: size.procType.toLowerCase(),
        pi_sys_type: size.sysType,
      }),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test('any list of networks gives the public API one rule for each, with a name that the VPC takes', async () => {
  const cidr = fc.tuple(fc.nat(255), fc.nat(255), fc.nat(255)).map((octets) => `${octets.join('.')}.0/24`);
  const config = configWith({}, { metadata: { name: 'a'.repeat(21) } });
  const property = fc.property(fc.array(cidr, { minLength: 1, maxLength: 6 }), async (cidrs) => {
    const settings = parseSettings(Buffer.from(JSON.stringify({ apiAllowedCidrs: [...cidrs, cidrs[0]] })), 'f', {
      stages: [],
    });
    const [{ resource }] = await stacksOf(config, ['security'], settings);
    const rules = Object.entries(resource.ibm_is_security_group_rule).filter(([id]) => id.startsWith('public_api_in'));
    expect(rules.map(([, { remote }]) => remote).sort()).toEqual([...new Set(cidrs)].sort());
    for (const [, { name }] of rules) expect(name).toMatch(/^[a-z][-a-z0-9]{0,61}[a-z0-9]$/);
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test.each([
  ['[]', 'would admit nobody'],
  ['[192.0.2.7/24]', 'Use 192.0.2.0/24'],
  ['[192.0.2.7]', 'is not a CIDR'],
])('apiAllowedCidrs: %s is refused', (list, message) => {
  expect(() => parseSettings(Buffer.from(`apiAllowedCidrs: ${list}`), 'f', { stages: [] })).toThrow(message);
});

test('service endpoints take the form that each client expects', () => {
  const overrides = {
    Power: 'https://p.example/v1',
    VPC: 'https://v.example/',
    IAM: 'https://i.example:8443',
    KeyProtect: 'https://k.example',
  };
  expect(endpointsFor(Object.entries(overrides).map(([name, url]) => ({ name, url })))).toEqual({
    IBMCLOUD_PI_API_ENDPOINT: 'https://p.example',
    IBMCLOUD_IS_NG_API_ENDPOINT: 'https://v.example/v1',
    IBMCLOUD_IAM_API_ENDPOINT: 'https://i.example:8443',
  });
});

test('only a disconnected cluster gets endpoint gateways, and none for a service that is sent elsewhere', () => {
  const serviceEndpoints = [
    { name: 'IAM', url: 'https://iam.corp.example' },
    { name: 'VPC', url: 'https://us-south.private.iaas.cloud.ibm.com/v1' },
  ];
  const gateways = (rest) =>
    endpointGatewaysFor(configWith({ vpcName: 'office', serviceEndpoints }, rest)).map(({ name }) => name);
  expect(gateways(disconnected)).toEqual(['cos', 'dns', 'rc', 'vpc']);
  expect([gateways(mirrored), gateways({ publish: 'Internal' })]).toEqual([[], []]);
});

test('the bootstrap machine passes by the proxy only for the direct storage host', () => {
  const route = (rest, noProxy) =>
    routeToStorage(configWith({ vpcName: 'office' }, { ...rest, proxy: { httpProxy: 'http://p.example', noProxy } }));
  const direct = 's3.direct.us-south.cloud-object-storage.appdomain.cloud';
  expect(route(mirrored, '.a.example')).toMatchObject({
    host: direct.replace('direct.', ''),
    proxy: { noProxy: '.a.example' },
  });
  expect(route(disconnected, undefined)).toMatchObject({ host: direct, proxy: { noProxy: direct } });
  expect(route(disconnected, '*').proxy.noProxy).toBe('*');
});
