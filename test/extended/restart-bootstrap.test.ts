import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { InstallDir } from '../support/install-dir.js';

test('a failed bootstrap is restarted on new machines, also after a restart that was cut short', async () => {
  const dir = InstallDir.fromFixture();
  mkdirSync(dir.sandboxDir);
  dir.setFaults({ ageCertificatesHours: 25 });
  await dir.ok('create cluster --no-wait');
  const [id, restart] = [dir.infraId(), 'create cluster --restart-bootstrap'];
  const { stderr } = await dir.expect(5, 'wait-for bootstrap-complete --timeout 1s');
  expect(stderr).toContain(`\`installer ${restart} --dir ${dir.path} `);
  const [before, kubeconfig] = [await dir.inventory(), dir.read('auth/kubeconfig')];

  dir.setFaults({ latencies: [{ operation: 'instance.delete', name: 'master-1', seconds: 'never' }] });
  const killed = dir.run(restart);
  await expect.poll(() => dir.names('ibm_pi_instance'), { timeout: 600_000 }).toEqual([`${id}-master-1`]);
  killed.kill('SIGKILL');
  await killed;
  dir.setFaults({});
  expect((await dir.expect(5, 'create cluster')).stderr).toContain('cut short');

  await dir.ok(`${restart} --keep-bootstrap`);
  expect(dir.infraId()).toBe(id);
  expect(dir.read('auth/kubeconfig')).not.toBe(kubeconfig);
  const after = await dir.inventory();
  const gone = before.filter((old) => !after.some(({ id }) => id === old.id));
  expect(gone.filter(({ kind }) => kind === 'ibm_pi_instance')).toHaveLength(4);
  expect(
    gone.filter(({ kind }) => !/^ibm_(pi_(instance|volume|network_interface)|is_lb_pool_member)$/.test(kind)),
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
