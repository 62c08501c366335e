import { readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { InstallDir } from '../support/install-dir.ts';

const workspace = { 'platform.powervs.serviceInstanceGUID': '0f3b6c1e-7d52-4a89-9e10-2c4b8a6d5f71' };

function cluster(name, third, sandboxDir = undefined) {
  const network = { 'networking.machineNetwork': [{ cidr: `192.168.${third}.0/24` }] };
  return InstallDir.fromFixture('demo', { ...workspace, ...network, 'metadata.name': name }, sandboxDir);
}

test('clusters that start at once share one import, an ordinary import takes its turn, and no destroy deletes the image', async () => {
  const first = cluster('one', 1);
  const [second, ordinary] = [cluster('two', 2, first.sandboxDir), cluster('three', 3, first.sandboxDir)];
  for (const dir of [first, second]) dir.write('installer.yaml', 'image: shared');

  await first.ok('create manifests');
  const machines = readdirSync(first.file('openshift')).filter((name) => /machines-|machineset|machine-set/.test(name));
  expect(machines).toHaveLength(5);
  for (const name of machines) expect(first.read(`openshift/${name}`)).toMatch(/name: shared-rhcos-[\d-]+\n/);

  // Each meets a job that began after it last looked.
  first.setFaults({ requests: [{ method: 'POST', path: '/cos-images$', status: 409, times: 2 }] });
  await Promise.all([
    first.ok('create cluster'),
    ...[second, ordinary].map((dir) => dir.ok('create cluster --stage network')),
  ]);
  const images = (await first.names('ibm_pi_image')).sort();
  expect(images).toEqual([`rhcos-${ordinary.infraId()}`, expect.stringMatching(/^shared-rhcos-/)]);
  expect(await second.json('output image_id')).toBe(await first.json('output image_id'));

  rmSync(second.file('installer.yaml'));
  expect((await second.expect(3, 'create cluster')).stderr).toContain('cannot be left out');
  const outputs = await Promise.all([
    first.ok('destroy cluster'),
    second.ok('destroy cluster --stage network'),
    ordinary.ok('destroy cluster'),
  ]);
  expect(outputs[0].stderr).toContain(`kept ibm_pi_image ${images[1]}: it is a shared boot image`);
  expect(await first.names('ibm_pi_image')).toEqual([images[1]]);
});

test('a shared image needs an existing workspace', async () => {
  const dir = InstallDir.fromFixture();
  dir.write('installer.yaml', 'image: shared');
  expect((await dir.expect(3, 'create cluster')).stderr).toContain('serviceInstanceGUID');
});
