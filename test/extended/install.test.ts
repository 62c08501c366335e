import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { InstallDir } from '../support/install-dir.ts';
import { openshiftInstall, withUsersManifests } from '../support/users-assets.ts';

test('OpenTofu installs a cluster, finds nothing to change, and destroys it', async () => {
  const dir = InstallDir.fromFixture();
  const before = await dir.json('sandbox inventory');
  expect((await dir.ok('create cluster --engine tofu --log-level debug')).stderr).toContain('Using opentofu');
  expect(await dir.names('ibm_pi_instance')).toEqual(Array(6).fill(expect.stringMatching(/-(master|worker)-/)));
  await dir.ok('plan --engine tofu');
  await dir.ok('destroy cluster --engine tofu');
  expect(await dir.inventory()).toEqual(before);
});

test('--serial runs one step at a time in the listed order, and --keep-bootstrap keeps the machine', async () => {
  const dir = InstallDir.fromFixture();
  const { stdout } = await dir.ok('create cluster --serial --keep-bootstrap --json');
  const events = stdout.split('\n').map((line) => JSON.parse(line));
  const edges = events.filter(({ type }) => type === 'step-started' || type === 'step-finished');
  const started = edges.filter(({ type }) => type === 'step-started');
  expect(edges.map(({ step }) => step)).toEqual(started.flatMap(({ step }) => [step, step]));
  const stages = started.map(({ stage }) => stage).filter(Boolean);
  expect([...new Set(stages)]).toEqual(['iam', 'network', 'security', 'bootstrap', 'post-bootstrap', 'cluster']);
  expect(events.at(-1).access.consoleUrl).toContain('demo.example.com');

  const bootstrap = `${dir.infraId()}-bootstrap`;
  expect(await dir.names('ibm_pi_instance')).toContain(bootstrap);
  await dir.ok('destroy bootstrap');
  expect(await dir.names('ibm_pi_instance')).not.toContain(bootstrap);
});

test("ready-made Ignition with ccoctl's secrets installs, and their service IDs outlive the cluster", async () => {
  const { dir, ccoctl } = await withUsersManifests();
  await ccoctl();
  await openshiftInstall(dir, 'ignition-configs');
  rmSync(dir.file('.openshift_install_state.json'));
  const [before, serviceIds] = [await dir.inventory(), await dir.names('ibm_iam_service_id')];

  expect((await dir.ok('create cluster')).stdout).toContain('apps.own.example.com');
  expect(dir.infraId()).toBe(JSON.parse(dir.read('metadata.json')).infraID);
  expect(await dir.names('ibm_iam_service_id')).toEqual(serviceIds);
  await dir.ok('destroy cluster');
  expect(await dir.inventory()).toEqual(before);
});
