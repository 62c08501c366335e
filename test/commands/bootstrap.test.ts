import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { connectKube } from '../../dist/src/openshift/kube.js';
import { InstallDir } from '../support/install-dir.ts';
import { fromSnapshot } from '../support/snapshots.ts';

/** The machine, its bucket and what goes with that, and its pool members. */
async function bootstrapParts(dir, address) {
  const isPart = ({ name, tags }) =>
    name.includes('-bootstrap') || name.startsWith(`${address}:`) || tags.some((tag) => tag.endsWith(':bootstrap'));
  return (await dir.inventory()).filter(isPart).map(({ kind }) => kind);
}
const bootstrapAddress = async (dir) => Object.values(await dir.json('output bootstrap_addresses'))[0];

test('destroy bootstrap refuses while the cluster needs the machine, unless forced', async () => {
  const dir = await fromSnapshot('applied');
  const [before, address] = await Promise.all([dir.inventory(), bootstrapAddress(dir)]);
  expect((await dir.expect(5, 'destroy bootstrap')).stderr).toMatch(/still needs its bootstrap machine[\s\S]*--force/);
  expect(await dir.inventory()).toEqual(before);

  await dir.ok('destroy bootstrap --force');
  // This copy has no marker, and its cluster will never answer.
  await new InstallDir((await fromSnapshot('applied')).path, dir.sandboxDir).ok('create cluster --no-wait');
  expect(await bootstrapParts(dir, address)).toEqual([]);
  expect(await dir.names('ibm_pi_instance')).toHaveLength(3);
});

test('no request fails during destroy bootstrap, and no copy of the directory brings it back', async () => {
  const dir = await fromSnapshot('bootstrapped');
  const address = await bootstrapAddress(dir);
  expect(await bootstrapParts(dir, address)).toEqual(
    expect.arrayContaining(['ibm_pi_instance', 'ibm_cos_bucket', 'ibm_is_lb_pool_member']),
  );

  await dir.withSandbox(async ({ proxyUrl }) => {
    const kube = connectKube(dir.read('auth/kubeconfig'), { HTTPS_PROXY: proxyUrl });
    const ask = () => kube.get('/version', z.object({ gitVersion: z.string() })).then(Boolean, String);
    const answers = new Set();
    let ended = false;
    const destroying = dir.ok('destroy bootstrap').finally(() => {
      ended = true;
    });
    for (; !ended; await sleep(10)) answers.add(await ask());
    await Promise.all([destroying, kube.close()]);
    expect(answers).toEqual(new Set([true]));
  });
  expect(await bootstrapParts(dir, address)).toEqual([]);

  const staleAt = async (snapshot) => new InstallDir((await fromSnapshot(snapshot)).path, dir.sandboxDir);
  await dir.ok('create cluster --stage bootstrap');
  await (await staleAt('applied')).ok('create cluster');
  await (await staleAt('booting')).ok('create cluster --stage bootstrap');
  expect((await (await staleAt('foundation')).expect(4, 'create cluster')).stderr).toContain('It is an old copy');
  expect(await bootstrapParts(dir, address)).toEqual([]);
});
