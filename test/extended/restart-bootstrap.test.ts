import { expect, test } from 'vitest';
import { InstallDir } from '../support/install-dir.ts';

test('a failed bootstrap is restarted on new machines, also after a restart that was cut short', async () => {
  const dir = InstallDir.fromFixture();
  await dir.ok('create cluster --no-wait --lifecycle cluster=ignore');
  // Two masters are enough for the cluster to make its workers, and too few for it to finish bootstrap.
  dir.setFaults({ withholdLease: 'master-2' });
  expect((await dir.expect(4, 'create cluster --stage cluster --timeout 8s')).stderr).toContain('--restart-bootstrap');
  await expect.poll(() => dir.names('ibm_pi_instance'), { timeout: 600_000 }).toHaveLength(7);
  const [id, restart] = [dir.infraId(), 'create cluster --restart-bootstrap'];
  const { stderr } = await dir.expect(5, 'wait-for bootstrap-complete --timeout 1s');
  expect(stderr).toContain(`\`installer ${restart} --dir ${dir.path} `);
  const [before, kubeconfig] = [await dir.inventory(), dir.read('auth/kubeconfig')];

  dir.setFaults({
    withholdLease: 'master-2',
    latencies: [{ operation: 'instance.delete', name: 'master-1', seconds: 'never' }],
  });
  const killed = dir.run(restart);
  await expect.poll(() => dir.names('ibm_pi_instance'), { timeout: 600_000 }).not.toContain(`${id}-master-2`);
  killed.kill('SIGKILL');
  await killed;
  dir.setFaults({});
  expect((await dir.expect(5, 'create cluster')).stderr).toContain('cut short');

  await dir.ok(`${restart} --keep-bootstrap`);
  expect(dir.infraId()).toBe(id);
  expect(dir.read('auth/kubeconfig')).not.toBe(kubeconfig);
  const after = await dir.inventory();
  const gone = before.filter((old) => !after.some(({ id }) => id === old.id));
  expect(gone.filter(({ kind }) => kind === 'ibm_pi_instance')).toHaveLength(7);
  const lasting = /^ibm_(iam_.*|pi_(image|dhcp|key)|is_(vpc|subnet)|tg_.*)$/;
  expect(
    gone.filter(({ kind, name }) => lasting.test(kind) || /-(loadbalancer(-int)?|bootstrap-ign)$/.test(name)),
  ).toEqual([]);
  const addresses = Object.values({
    ...(await dir.json('output control_plane_addresses')),
    ...(await dir.json('output bootstrap_addresses')),
  });
  expect((await dir.names('ibm_is_lb_pool_member')).filter((name) => name.endsWith(':22623')).sort()).toEqual(
    addresses.map((address) => `${address}:22623`).sort(),
  );

  expect((await dir.expect(1, restart)).stderr).toContain('Bootstrap is complete');
  expect(await dir.json('validate')).toMatchObject({ valid: true, warnings: [] });
});
