import { expect, test } from 'vitest';
import { InstallDir } from '../support/install-dir.ts';
import { fromSnapshot } from '../support/snapshots.ts';

const changingCalls = async (sandbox) => ({ ...(await sandbox.requestCounts()), GET: 0, HEAD: 0 });

async function shapeOf(dir) {
  const anonymous = (name) => name.replaceAll(dir.infraId(), 'ID');
  const built = (await dir.inventory()).filter(({ tags }) => tags.some((tag) => tag.startsWith('installer.')));
  return {
    built: built.map(({ kind, name }) => `${kind} ${anonymous(name)}`).sort(),
    kinds: (await dir.inventory()).map(({ kind }) => kind).sort(),
  };
}

test('one command installs a cluster, a second changes nothing, and destroy leaves the account as it was', async () => {
  const dir = InstallDir.fromFixture();
  const before = await dir.json('sandbox inventory');

  const { stdout, stderr, all } = await dir.ok('create cluster');
  const id = dir.infraId();
  expect(stdout).toContain('https://console-openshift-console.apps.demo.example.com');
  expect(stdout).toContain(dir.file('auth/kubeconfig'));
  expect(stdout).toMatch(/post-bootstrap +\d/);
  expect(stderr).toMatch(/^network: started$[\s\S]*^network: applied \(.+\)$/m);
  expect(all).not.toContain('\u001b');
  expect(all).not.toContain(dir.read('auth/kubeadmin-password'));
  expect((await dir.names('ibm_pi_instance')).sort()).toEqual([
    ...[0, 1, 2].map((index) => `${id}-master-${index}`),
    ...Array(3).fill(expect.stringMatching(`^${id}-worker-`)),
  ]);
  expect(await dir.names('ibm_cos_bucket')).toEqual([expect.stringMatching(`^${id}-image-registry-`)]);
  const masters = Object.values(await dir.json('output control_plane_addresses'));
  expect((await dir.names('ibm_is_lb_pool_member')).filter((name) => /:(6443|22623)$/.test(name)).sort()).toEqual(
    masters.flatMap((address) => [`${address}:22623`, `${address}:6443`, `${address}:6443`]).sort(),
  );

  // The snapshot was built by separate processes, one stage each in the listed order.
  expect(await shapeOf(await fromSnapshot('installed'))).toEqual(await shapeOf(dir));

  await dir.withSandbox(async (sandbox) => {
    const [inventory, calls] = [await sandbox.inventory(), await changingCalls(sandbox)];
    await dir.ok('create cluster');
    expect(await changingCalls(sandbox)).toEqual(calls);
    expect(await sandbox.inventory()).toEqual(inventory);
  });

  await dir.ok('destroy cluster');
  expect(await dir.inventory()).toEqual(before);
  expect(dir.has('auth')).toBe(false);
  await dir.ok('destroy cluster');

  await dir.ok('create ignition-configs');
  expect((await dir.json('status')).next).toBe('installer create cluster');
  expect((await dir.expect(5, 'destroy bootstrap')).stderr).toContain('There is no bootstrap machine');
  expect((await dir.ok('create cluster --no-wait')).stderr).not.toContain('bootstrap-complete: started');
  expect(dir.infraId()).not.toBe(id);
  expect(await dir.names('ibm_pi_instance')).toContain(`${dir.infraId()}-bootstrap`);
});
