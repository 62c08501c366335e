import { expect, test } from 'vitest';
import { fromSnapshot } from '../support/snapshots.js';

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
