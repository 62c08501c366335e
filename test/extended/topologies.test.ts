import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectGoldenStacks } from '../support/golden.ts';
import { InstallDir } from '../support/install-dir.ts';

const oldest = { env: { SANDBOX_OPENSHIFT_VERSION: '4.15' } };
const rulesOf = (stacks) => Object.values(stacks.security.resource.ibm_is_security_group_rule);
const dhcpOf = (stacks) => stacks.network.resource.ibm_pi_dhcp.machines;
const pointerOf = (dir) =>
  JSON.parse(JSON.parse(dir.read('state/steps/upload.json')).outputs.bootstrap_pointer).ignition;

async function start(fixture, changes = {}) {
  const dir = InstallDir.fromFixture(fixture, changes);
  return { dir, before: await dir.json('sandbox inventory') };
}

async function expectCleanDestroy(dir, before) {
  await dir.ok('destroy cluster');
  expect(await dir.inventory()).toEqual(before);
}

test('golden stacks of an Internal cluster have nothing public', async () => {
  const stacks = await expectGoldenStacks('private');
  expect(JSON.stringify(stacks)).not.toMatch(/0\.0\.0\.0\/0|public_api|public_balancer|ibm_cis_/);
  expect(Object.values(stacks['load-balancers'].resource.ibm_is_lb).map(({ type }) => type)).toEqual(['private']);
  expect(
    rulesOf(stacks)
      .filter((rule) => rule.port_min === 22623)
      .map(({ remote }) => remote),
  ).toEqual(Array(2).fill('192.168.20.0/24'));
  expect(dhcpOf(stacks)).toMatchObject({
    pi_dhcp_snat_enabled: true,
    pi_dns_server: expect.stringContaining('resolver_address'),
  });

  const size = { pi_memory: 48, pi_processors: 2, pi_proc_type: 'dedicated', pi_sys_type: 's1022' };
  expect(Object.values(stacks.cluster.resource.ibm_pi_instance)).toMatchObject(Array(5).fill(size));
  expect(stacks.bootstrap.resource.ibm_pi_instance.bootstrap).toMatchObject(size);
});

test('golden stacks of a disconnected cluster have endpoint gateways in place of SNAT', async () => {
  const stacks = await expectGoldenStacks('disconnected');
  expect(dhcpOf(stacks).pi_dhcp_snat_enabled).toBe(false);
  const gateways = Object.values(stacks.network.resource.ibm_is_virtual_endpoint_gateway);
  expect(gateways.map(({ target }) => target.crn.split(':').at(-1)).sort()).toEqual([
    '',
    'eu-es.private.iaas.cloud.ibm.com',
    'private.iam.cloud.ibm.com',
    'private.resource-controller.cloud.ibm.com',
    's3.direct.eu-de.cloud-object-storage.appdomain.cloud',
  ]);
});

test('golden stacks of a restricted cluster, and of the oldest release', async () => {
  const rules = rulesOf(await expectGoldenStacks('restricted'));
  expect(
    rules
      .filter(({ remote }) => remote === '0.0.0.0/0')
      .map((rule) => rule.port_min)
      .sort(),
  ).toEqual([443, 80]);
  expect(dhcpOf(await expectGoldenStacks('openshift-4.15', oldest)).pi_dhcp_snat_enabled).toBe(false);
});

test('an Internal cluster owns the resolver that an openshift-install added before it died', async () => {
  const { dir, before } = await start('private');
  dir.setFaults({ requests: [{ method: 'PATCH', path: 'custom_resolvers', status: 400 }] });
  await dir.expect(1, 'create manifests');
  expect(await dir.names('ibm_dns_custom_resolver')).toEqual(['office-custom-resolver']);
  await expectCleanDestroy(dir, before);
  await dir.expect(1, 'create manifests');
  dir.setFaults({});

  await dir.ok('create cluster');
  const id = dir.infraId();
  expect(await dir.names('ibm_is_lb')).toEqual([expect.stringMatching(`^kube-${id}-`), `${id}-loadbalancer-int`]);
  expect(await dir.names('ibm_dns_resource_record')).toEqual(
    ['*.apps', 'api', 'api-int'].map((host) => `${host}.private.corp.example`).sort(),
  );
  const machines = await dir.names('ibm_pi_instance');
  expect(['master', 'worker'].map((role) => machines.filter((name) => name.includes(role)).length)).toEqual([5, 2]);

  const built = await dir.inventory();
  rmSync(dir.file('state/stacks/load-balancers'), { recursive: true });
  expect((await dir.ok('create cluster --stage post-bootstrap')).all).toContain('ibm_dns_resource_record.api-int');
  expect(await dir.inventory()).toEqual(built);
  await expectCleanDestroy(dir, before);
});

test('a disconnected cluster leaves what a neighbour relies on, until that has gone too', async () => {
  const { dir, before } = await start('disconnected');
  await dir.ok('create cluster --keep-bootstrap');
  const id = dir.infraId();
  expect(pointerOf(dir).config.replace.source).toMatch(/^https:\/\/s3\.direct\.eu-de\./);
  const gateways = await dir.names('ibm_is_virtual_endpoint_gateway');
  expect(gateways).toEqual(['cos', 'dns', 'iam', 'rc', 'vpc'].map((name) => `${id}-vpe-${name}`));
  rmSync(dir.file('state/stacks/network'), { recursive: true });
  expect((await dir.ok('create cluster --stage network')).all).toContain(
    'ibm_is_virtual_endpoint_gateway.endpoint_iam',
  );

  const changes = { 'metadata.name': 'next', 'networking.machineNetwork': [{ cidr: '192.168.31.0/24' }] };
  const next = InstallDir.fromFixture('disconnected', changes, dir.sandboxDir);
  await next.ok('create cluster --stage network --stage security');
  expect((await dir.ok('destroy cluster')).all).toMatch(/kept ibm_dns_custom_resolver .* relies on it/);
  expect(await dir.names('ibm_is_virtual_endpoint_gateway')).toEqual(gateways);
  expect(await dir.names('ibm_is_security_group_rule')).toContain(`${id}-ingress-443-192-168-0-0-16`);

  await next.ok('destroy cluster');
  expect(await dir.names('ibm_dns_permitted_network')).toEqual(['office']);
  await dir.ok(`destroy cluster --infra-id ${id} --yes`);
  expect(await dir.inventory()).toEqual(before);
});

test('a single node in a new zone installs behind a proxy, and the rules follow apiAllowedCidrs', async () => {
  const { dir, before } = await start('restricted');
  expect((await dir.ok('create cluster --keep-bootstrap')).all).toContain('dal16 is not among the known zones');
  const { proxy, security } = pointerOf(dir);
  expect(proxy).toMatchObject({
    httpsProxy: 'http://proxy.example.com:3128',
    noProxy: ['.example.com', '10.0.0.0/8', 's3.direct.us-south.cloud-object-storage.appdomain.cloud'],
  });
  expect(await (await fetch(security.tls.certificateAuthorities[0].source)).text()).toContain('BEGIN CERTIFICATE');

  const apiRules = async () =>
    (await dir.names('ibm_is_security_group_rule')).filter((name) => /^in-|public-in/.test(name));
  expect(await apiRules()).toEqual(['in-6443-192-0-2-0-24', 'in-6443-198-51-100-8-29']);
  dir.write('installer.yaml', 'apiAllowedCidrs: [198.51.100.8/29, 100.100.0.0/16]');
  await dir.ok('create cluster --stage security');
  expect(await apiRules()).toEqual(['in-6443-100-100-0-0-16', 'in-6443-198-51-100-8-29']);
  await dir.expect(6, 'wait-for install-complete --timeout 1s');
  expect(readFileSync(join(dir.sandboxDir, 'cluster.log'), 'utf8')).toContain('admits the internet on port 6443');
  await expectCleanDestroy(dir, before);
});

test('with 4.15, we add the resolver ourselves, and a disconnected cluster needs a proxy', async () => {
  const { dir, before } = await start('openshift-4.15');
  await dir.ok('create manifests', oldest);
  expect(await dir.inventory()).toEqual(before);
  await dir.ok('create cluster', oldest);
  expect(await dir.names('ibm_dns_custom_resolver')).toEqual(['office-custom-resolver']);
  await expectCleanDestroy(dir, before);

  dir.editConfig({ proxy: null });
  expect((await dir.expect(3, 'create cluster', oldest)).all).toContain('set proxy');
  await expectCleanDestroy(dir, before);
});

test("with 4.15, a published cluster has that release's names, and keeps SNAT in spite of mirrors", async () => {
  const imageDigestSources = [
    { source: 'quay.io/openshift-release-dev/ocp-release', mirrors: ['registry.example.com/a'] },
  ];
  // The infrastructure ID takes only 21 characters of a name, and DNS all of it.
  const name = 'a-name-of-thirty-one-characters';
  const { dir, before } = await start('demo', { imageDigestSources, 'metadata.name': name });
  await dir.ok('create cluster', oldest);
  expect(await dir.names('ibm_cis_dns_record')).toEqual(
    ['*.apps', 'api-int', 'api'].map((host) => `${host}.${name}.example.com`),
  );
  expect(await dir.names('ibm_is_subnet')).toEqual([`vpc-subnet-${dir.infraId()}`]);
  await expectCleanDestroy(dir, before);
});
