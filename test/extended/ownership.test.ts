import { cpSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { InstallDir, newFolder } from '../support/install-dir.ts';
import { fromSnapshot } from '../support/snapshots.ts';

const powervs = (fields) =>
  Object.fromEntries(Object.entries(fields).map(([name, value]) => [`platform.powervs.${name}`, value]));

function secondCluster(first, borrowed) {
  const own = { 'metadata.name': 'demo-2', 'networking.machineNetwork': [{ cidr: '192.168.19.0/24' }] };
  return InstallDir.fromFixture('demo', { ...own, ...powervs(borrowed) }, first.sandboxDir);
}

/** What the account has before any cluster, with what the config says exists. */
async function startingInventory(dir) {
  await dir.ok('create manifests');
  return dir.inventory();
}

/** The simulated ingress operator sends a request through DNS, the security group and the balancer to a worker. */
async function expectServing(dir) {
  await dir.ok('wait-for install-complete');
  const rules = await dir.names('ibm_is_security_group_rule');
  expect(rules.filter((name) => /-ingress-(80|443)$/.test(name))).toHaveLength(2);
  expect(await dir.names('ibm_tg_connection')).toHaveLength(2);
  expect(await dir.names('ibm_cis_dns_record')).toEqual(
    ['*.apps', 'api-int', 'api'].map((name) => `${name}.demo-2.example.com`),
  );
}

test("the user's tags are set, changed and removed, on handed-over machines too, and a dropped tag is repaired", async () => {
  const dir = InstallDir.fromFixture();
  async function expectTags(userTags) {
    const owner = `installer.resource-owner:${dir.infraId()}`;
    const ours = (await dir.inventory()).filter(({ tags }) => tags.includes(owner));
    const stageTag = expect.stringMatching(/^installer\.stage:/);
    for (const { name, tags } of ours) expect(tags, name).toEqual([owner, stageTag, ...userTags]);
    // Five service IDs, workspace, image, VPC, three subnets, gateway, two groups, two balancers and three masters.
    expect(ours).toHaveLength(19);
  }

  dir.write('installer.yaml', 'tags: [a/b]');
  await dir.expect(3, 'create cluster');
  dir.write('installer.yaml', 'tags: [Team:One, "x y"]');
  await dir.ok('create manifests');
  // The provider's attempt fails, and so does the first repair.
  dir.setFaults({ dropTags: [{ name: '^vpc-', times: 2 }] });
  await dir.ok('create cluster');
  await expectTags(['team:one', 'x y']);

  const ids = (await dir.inventory()).map(({ id }) => id);
  dir.write('installer.yaml', 'tags: [team:two]');
  await dir.ok('create cluster');
  await expectTags(['team:two']);
  dir.write('installer.yaml', '');
  await dir.ok('create cluster');
  await expectTags([]);
  expect((await dir.inventory()).map(({ id }) => id)).toEqual(ids);
});

test('two clusters borrow one unconnected network by name: the second outlives the first, and the network both', async () => {
  const borrowed = {
    serviceInstanceGUID: '0f3b6c1e-7d52-4a89-9e10-2c4b8a6d5f71',
    vpcName: 'shared',
    vpcSubnets: ['shared-1', 'shared-2'],
    tgName: 'backbone',
  };
  const demo = InstallDir.fromFixture('demo', powervs(borrowed));
  const before = await startingInventory(demo);
  const id = demo.infraId();
  await demo.ok('create cluster');
  const second = secondCluster(demo, borrowed);
  await second.ok('create cluster');

  const { stderr } = await demo.ok('destroy cluster');
  expect(stderr).toContain('kept ibm_is_vpc shared: it is borrowed');
  expect(stderr).toContain(`tg-${id}-vpc: we added it, but cluster ${second.infraId()} relies on it`);
  await expectServing(second);

  await second.ok('destroy cluster');
  await demo.ok(`destroy cluster --infra-id ${id} --yes`);
  // Each cluster leaves a detached claim's volume, which nothing ties to it in a borrowed workspace.
  expect(await demo.names('ibm_pi_volume')).toHaveLength(2);
  expect((await demo.inventory()).filter(({ kind }) => kind !== 'ibm_pi_volume')).toEqual(before);
});

test('a cluster borrows, by ID, the connected network of another, which then cannot go until it has', async () => {
  const demo = await fromSnapshot('installed');
  const id = demo.infraId();
  const [gateway] = (await demo.inventory()).filter(({ kind }) => kind === 'ibm_tg_gateway');
  const outputs = await demo.json('output');
  const second = secondCluster(demo, {
    serviceInstanceGUID: outputs.workspace_guid,
    vpcName: outputs.vpc_id,
    tgName: gateway.id,
  });
  await second.ok('create cluster');

  const { stderr } = await demo.expect(4, 'destroy cluster');
  expect(stderr).toMatch(new RegExp(`${id}-power-iaas: ibm_pi_instance ${second.infraId()}-.*not ours`));
  await expectServing(second);

  const isLent = ({ name }) => name.includes(id);
  const lent = (await demo.inventory()).filter(isLent);
  await second.ok('destroy cluster');
  expect((await demo.inventory()).filter(isLent)).toEqual(lent);
  await demo.ok('destroy cluster');
  expect(await demo.inventory()).toHaveLength(3);
});

test('a destroy is killed and finished from a bare metadata.json, which cannot touch a newer cluster of that name', async () => {
  const old = await fromSnapshot('installed');
  const bare = new InstallDir(newFolder(), old.sandboxDir);
  cpSync(old.file('metadata.json'), bare.file('metadata.json'));

  old.setFaults({ latencies: [{ operation: 'dhcp.delete', seconds: 'never' }] });
  const destroying = old.run('destroy cluster');
  while ((await old.names('ibm_pi_instance')).length > 0) await sleep(50);
  destroying.kill('SIGKILL');
  await destroying;
  old.setFaults({});
  await bare.ok('destroy cluster');
  expect(await old.inventory()).toHaveLength(3);

  const newer = InstallDir.fromFixture('demo', {}, old.sandboxDir);
  await newer.ok('create cluster --stage network --stage security --stage post-bootstrap');
  const built = await newer.inventory();
  expect((await bare.ok('destroy cluster')).stderr).toContain('kept ibm_cis_dns_record api.demo.example.com');
  await old.ok('destroy cluster');
  expect(await newer.inventory()).toEqual(built);
});

const refused = (path) => ['POST', 'PUT'].map((method) => ({ method, path, status: 403 }));
/** The first create takes effect all the same, so no state knows its resource. */
const halfRefused = (path) => [{ method: 'POST', path, status: 403, perform: true, times: 1 }, ...refused(path)];

test.each([
  [
    ['iam', 'workspace', 'bootstrap-ignition'],
    [halfRefused('/serviceids/?$'), refused('/ssh-keys$'), refused('-bootstrap-ign$')],
  ],
  [
    ['image', 'network'],
    [refused('/cos-images$'), halfRefused('/connections$')],
  ],
  [
    ['security', 'bootstrap', 'cluster'],
    [halfRefused('/rules$'), refused('/pvm-instances$')],
  ],
  [['load-balancers'], [halfRefused('/dns_records$')]],
  [['post-bootstrap'], [refused('/members$')]],
])('nothing is left of a create that failed in %j', async (stacks, faults) => {
  const dir = InstallDir.fromFixture();
  await dir.ok('validate');
  const before = await dir.inventory();
  dir.setFaults({ requests: faults.flat() });
  const { stderr } = await dir.expect(4, 'create cluster --no-wait');
  for (const stack of stacks) expect(stderr).toMatch(new RegExp(`^${stack}: failed \\(`, 'm'));
  expect((await dir.inventory()).length).toBeGreaterThan(before.length);
  await dir.ok('destroy cluster');
  expect(await dir.inventory()).toEqual(before);
});
