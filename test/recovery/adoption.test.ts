import { expect, test } from 'vitest';
import { fromSnapshot } from '../support/snapshots.ts';
import { idsOf, lose, recoversFromLosingEverything } from './support.ts';

test('with every state and record lost all is imported, and the bootstrap machine still leaves the pools', async () => {
  const dir = await recoversFromLosingEverything();
  const [address] = Object.values(JSON.parse(dir.read('state/steps/bootstrap-lease.json')).outputs.bootstrap_addresses);
  const members = (await dir.inventory()).filter(({ kind }) => kind === 'ibm_is_lb_pool_member');
  const masters = members.filter(({ name }) => !name.startsWith(`${address}:`));
  expect([members.length, masters.length]).toEqual([12, 9]);

  lose(dir, 'stacks', 'steps');
  await dir.ok('destroy bootstrap --force');
  expect(await idsOf(dir, 'ibm_is_lb_pool_member')).toEqual(masters.map(({ id }) => id));
  expect(await dir.names('ibm_pi_instance')).toEqual([0, 1, 2].map((index) => `${dir.infraId()}-master-${index}`));
  expect(await dir.names('ibm_cos_bucket')).toEqual([]);
});

test('a machine in ERROR fails the run and is replaced by the next, and health WARNING is enough', async () => {
  const dir = await fromSnapshot('booting');
  dir.setFaults({
    fail: [{ kind: 'ibm_pi_instance', name: 'master-1$', times: 1 }],
    latencies: [{ operation: 'instance.lease_to_ok', seconds: 'never' }],
  });
  const { stderr } = await dir.expect(4, 'create cluster --stage cluster');
  expect(stderr).toMatch(/Stage cluster: ibm_pi_instance\.master_1: failed to create the lpar/);
  const before = await idsOf(dir, 'ibm_pi_instance');

  await dir.ok('create cluster --stage cluster');
  const after = await idsOf(dir, 'ibm_pi_instance');
  expect(after.map((id, index) => id === before[index])).toEqual([true, true, false, true]);
  expect(dir.read('state/stacks/cluster/terraform.tfstate').match(/"health_status": "WARNING"/g)).toHaveLength(3);
});
