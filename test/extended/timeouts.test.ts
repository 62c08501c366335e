import { expect, test } from 'vitest';
import { InstallDir } from '../support/install-dir.ts';
import { fromSnapshot } from '../support/snapshots.ts';

test("--timeout ends Terraform's waits and ours, and each names what it waited for", async () => {
  const dir = await fromSnapshot('foundation');
  dir.setFaults({
    withholdLease: 'master-2',
    latencies: [{ operation: 'lb.create', name: '-int$', seconds: 'never' }],
  });
  const { stderr } = await dir.expect(4, 'create cluster --stage cluster --stage post-bootstrap --timeout 8s');
  expect(stderr).toContain(`Timed out after 8s waiting for a DHCP lease for ${dir.infraId()}-master-2\n`);
  expect(stderr).toMatch(/ibm_is_lb\.private: .*timeout.*8s/);
});

test('a new workspace that refuses its key is waited for, and no network is made without its router', async () => {
  const dir = InstallDir.fromFixture();
  await dir.inventory();
  dir.setFaults({
    requests: [{ path: '/ssh-keys$', status: 403, times: 4 }],
    latencies: [
      { operation: 'per.active', seconds: 'never' },
      { operation: 'image.import', seconds: 1 },
    ],
  });
  const { stderr } = await dir.expect(4, 'create cluster --stage network --timeout 4s');
  expect(stderr).toMatch(/trying again after: .*ibm_pi_key.*403/);
  expect(stderr).toContain('Timed out after 4s waiting for the Power Edge Router, which is ');
  expect(await dir.names('ibm_pi_key')).toEqual([`${dir.infraId()}-key`]);
  expect(dir.has('state/stacks/network')).toBe(false);
  expect((await dir.inventory()).filter(({ kind }) => /^ibm_(pi_dhcp|pi_network|tg_)/.test(kind))).toEqual([]);
});
