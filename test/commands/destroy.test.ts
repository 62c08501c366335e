import { cpSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { InstallDir, newFolder } from '../support/install-dir.ts';
import { fromSnapshot } from '../support/snapshots.ts';

const given = ['ibm_cis_domain example.com', 'ibm_resource_group Default', 'ibm_resource_instance internet-services'];
const contentsOf = async (dir) => (await dir.inventory()).map(({ kind, name }) => `${kind} ${name}`);
const inAnotherAccount = (text) => text.replace(/:a\/\w+:/g, `:a/${'f'.repeat(32)}:`);

test('a destroy that cannot finish says what is left, marks the cluster only once it is harmed, and can be run again', async () => {
  const dir = await fromSnapshot('installed');
  const id = dir.infraId();
  const built = await dir.inventory();

  const plan = await dir.json('destroy cluster --dry-run');
  const reasons = Object.fromEntries(plan.delete.map(({ name, reason }) => [name, reason]));
  expect(reasons).toMatchObject({
    [`${id}-master-0`]: `it is tagged installer.resource-owner:${id}`,
    [`${id}-key`]: 'our state has its ID',
    [`${id}-image-registry`]: 'it has exactly the name that this cluster gives it',
    '*.apps.demo.example.com': expect.stringContaining(`it points at kube-${id}-`),
  });
  expect(await dir.inventory()).toEqual(built);

  const record = dir.read('state/steps/manifests.json');
  dir.write('state/steps/manifests.json', inAnotherAccount(record));
  expect((await dir.expect(3, 'destroy cluster')).stderr).toContain('the API key is of account');
  dir.write('state/steps/manifests.json', record);

  for (const fault of [
    { path: '/load_balancers', status: 503 },
    { method: 'DELETE', path: '/', status: 403 },
  ]) {
    dir.setFaults({ requests: [fault] });
    expect((await dir.expect(4, 'destroy cluster')).stderr).toContain(`(${fault.status})`);
    expect(dir.has('state/markers/destroying')).toBe(false);
  }
  expect(await contentsOf(dir)).toHaveLength(built.length);

  dir.setFaults({ requests: [{ method: 'DELETE', path: '/subnets/', status: 403, message: 'locked by policy' }] });
  const { stderr } = await dir.expect(4, 'destroy cluster');
  expect(stderr).toMatch(new RegExp(`ibm_is_subnet ${id}-vpcsubnet-us-south-1: .*locked by policy`));
  expect(stderr).toContain(`ibm_is_vpc vpc-${id}: ibm_is_subnet`);
  expect((await dir.expect(1, 'create cluster')).stderr).toContain('partly destroyed');

  dir.setFaults({});
  rmSync(dir.file('state/stacks/network'), { recursive: true });
  await dir.ok('destroy cluster');
  expect(await contentsOf(dir)).toEqual(given);

  // As when the process dies while it empties the state.
  dir.write('state/markers/destroying', '');
  await dir.ok('destroy cluster');
  expect(dir.has('state/markers/destroying')).toBe(false);
});

test('with the directory lost, a cluster is listed, and destroyed by its ID', async () => {
  const lost = await fromSnapshot('installed');
  const id = lost.infraId();
  const [empty, bare] = [new InstallDir(newFolder(), lost.sandboxDir), new InstallDir(newFolder(), lost.sandboxDir)];

  expect((await empty.expect(1, 'destroy cluster')).stderr).toContain('installer list clusters');
  expect((await empty.ok('list clusters')).stdout).toMatch(new RegExp(`^${id} +\\d+\\w+ +6 ibm_pi_instance`, 'm'));
  await empty.expect(3, ['destroy', 'cluster', '--infra-id', '', '--yes']);
  expect((await empty.expect(1, `destroy cluster --infra-id ${id}`)).stderr).toContain('--yes');

  bare.write('metadata.json', inAnotherAccount(lost.read('metadata.json')));
  expect((await bare.expect(3, 'destroy cluster')).stderr).toContain('the API key is of account');
  cpSync(lost.file('metadata.json'), bare.file('metadata.json'));
  const { stdout } = await bare.ok('destroy cluster --dry-run');
  expect(stdout).toMatch(/ibm_cis_dns_record +api-int\.demo\.example\.com +it points at/);

  await empty.ok(`destroy cluster --infra-id ${id} --yes`);
  expect(await contentsOf(empty)).toEqual(given);
  expect(await empty.json('list clusters')).toEqual([]);
});
