import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { expect, test, vi } from 'vitest';
import { byHand } from '../support/by-hand.ts';
import { InstallDir } from '../support/install-dir.ts';
import { fromSnapshot } from '../support/snapshots.ts';
import { asArtifact } from '../support/trees.ts';

const slowly = { timeout: 900_000 };
const patiently = (check) => vi.waitFor(check, { timeout: 170_000, interval: 100 });
const members = async (dir) =>
  (await dir.names('ibm_is_lb_pool_member')).filter((name) => /:(6443|22623)$/.test(name)).sort();
const membersFor = (...machines) =>
  machines
    .flatMap(Object.values)
    .flatMap((address) => [`${address}:22623`, `${address}:6443`, `${address}:6443`])
    .sort();

test('stages run side by side from separate processes, and the directory moves between them', slowly, async () => {
  const first = InstallDir.fromFixture();
  const together = (dir, ...stages) => Promise.all(stages.map((stage) => dir.ok(`create cluster --stage ${stage}`)));
  await together(first, 'iam', 'network');
  const second = asArtifact(first);
  await together(second, 'security');
  const dir = asArtifact(second);
  await together(dir, 'bootstrap', 'post-bootstrap', 'cluster');

  const owners = (await dir.inventory()).flatMap(({ tags }) =>
    tags.filter((tag) => tag.startsWith('installer.resource-owner:')),
  );
  expect([...new Set(owners)]).toEqual([`installer.resource-owner:${first.infraId()}`]);
  const outputs = await dir.json('output');
  expect(await members(dir)).toEqual(membersFor(outputs.bootstrap_addresses, outputs.control_plane_addresses));
  // The masters join only if they and the bootstrap machine have one Ignition.
  await asArtifact(dir).ok('wait-for bootstrap-complete');
});

test('a stack that is being applied keeps out a second run, a destroy and unlock', slowly, async () => {
  const dir = await fromSnapshot('foundation');
  await dir.withSandbox(async () => {
    dir.setFaults({ latencies: [{ operation: 'instance.create_to_warning', seconds: 'never' }] });
    const holder = dir.run('create cluster --stage cluster');
    await patiently(async () => expect(await dir.names('ibm_pi_instance')).toHaveLength(3));
    const named = new RegExp(`process ${holder.pid} \\(Terraform \\d+\\) on ${hostname()}`);
    const again =
      'create cluster --stage cluster --lifecycle iam=ignore --lifecycle network=ignore --lifecycle security=ignore';
    for (const command of [again, 'destroy cluster --stage cluster --stage security', 'unlock'])
      expect((await dir.expect(1, command)).stderr).toMatch(named);
    expect((await dir.json('status')).stages).toContainEqual({ name: 'cluster', status: 'running' });
    expect(await dir.names('ibm_is_security_group')).toContain(`${dir.infraId()}-sg-api-public`);

    holder.kill('SIGKILL');
    await holder;
    rmSync(`${dir.sandboxDir}/faults.json`);
    await dir.ok(again);
    expect(await dir.names('ibm_pi_instance')).toHaveLength(3);
  });
});

test('stages go one by one, never from under another, and can be built again', slowly, async () => {
  const empty = await InstallDir.fromFixture().json('sandbox inventory');
  const dir = await fromSnapshot('machines');
  const { stderr } = await dir.expect(4, 'destroy cluster --stage iam');
  expect(stderr).toContain('Stage iam is still needed by bootstrap, cluster.');
  expect((await dir.expect(5, 'destroy cluster --stage bootstrap')).stderr).toContain(
    'still needs its bootstrap machine',
  );

  await dir.ok('destroy cluster --stage cluster');
  expect(await dir.names('ibm_pi_instance')).toEqual([`${dir.infraId()}-bootstrap`]);
  await dir.ok('destroy cluster --stage bootstrap,iam');
  expect(await dir.names('ibm_iam_service_id')).toEqual([]);
  expect((await dir.expect(4, 'destroy cluster --stage network')).stderr).toContain('needed by security');

  await dir.ok('create cluster');
  expect((await dir.expect(4, 'destroy cluster --stage post-bootstrap')).stderr).toContain('needed by cluster');
  await dir.ok('destroy cluster --stage cluster');
  expect([...(await dir.names('ibm_pi_instance')), ...(await dir.names('ibm_cos_bucket'))]).toEqual([]);
  expect(await dir.names('ibm_is_lb')).toHaveLength(2);
  await dir.ok('destroy cluster --stage iam,network,security,post-bootstrap');
  expect((await dir.inventory()).map(({ kind }) => kind)).toEqual(empty.map(({ kind }) => kind));
});

test('a predecessor that was deleted by hand is named, whether it is validated or ignored', slowly, async () => {
  const dir = await fromSnapshot('foundation');
  const [subnet] = await dir.json('output subnet_ids');
  await byHand(dir, (cloud) => cloud.vpc('us-south').subnets.delete(subnet));
  await patiently(async () => expect(await dir.names('ibm_is_subnet')).toHaveLength(2));
  const command = 'create cluster --stage post-bootstrap';
  expect((await dir.expect(4, command)).stderr).toMatch(
    /Error: Stage network: .*\n {2}- add ibm_is_subnet\.subnet_1 \(it was deleted\)/,
  );
  expect((await dir.expect(4, `${command} --lifecycle network=ignore`)).stderr).toContain(subnet);
});
