import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { connectIbm } from '../../dist/src/ibm/cloud.js';
import { bundlesIn, lastBundle } from '../support/bundle.ts';
import { InstallDir } from '../support/install-dir.ts';
import { fromSnapshot } from '../support/snapshots.ts';

test('a failed wait keeps its error and leaves a bundle that names the cause and holds no secret', async () => {
  const dir = await fromSnapshot('applied');
  dir.setFaults({ ageUrlsHours: 48 });

  const { stdout, stderr } = await dir.expect(5, 'wait-for bootstrap-complete --timeout 50ms');
  expect(stderr).toContain('Error: Timed out');
  expect(stdout).toMatch(/Likely cause: .*URL of its Ignition config has expired.*--restart-bootstrap/);
  expect(statSync(dir.file(bundlesIn(dir)[0])).mode & 0o777).toBe(0o600);
  const files = lastBundle(dir);
  expect(Object.keys(files)).toEqual(['cloud.json', 'installer.log', 'status.json', 'summary.txt']);
  const summary = String(files['summary.txt']);
  expect(summary).toMatch(/-bootstrap +ACTIVE +192\.168\.18\.\d+/);
  expect(summary).toMatch(/machine-config +192\.168\.18\.\d+:22623 +faulted/);
  expect(summary).toMatch(/\nLikely cause: .*has expired.*\n$/);

  await dir.withSandbox(async ({ apiKey, endpoints }) => {
    const [, pullSecret] = /"auth":"([^"]+)"/.exec(dir.read('install-config.yaml'));
    for (const secret of [apiKey, pullSecret, dir.read('auth/kubeadmin-password'), 'X-Amz-Signature', 'PRIVATE KEY'])
      expect(Object.values(files).join()).not.toContain(secret);

    const vpc = connectIbm({ apiKey, endpoints, signal: new AbortController().signal, interval: () => 20 }).vpc(
      'us-south',
    );
    const rule = (await dir.inventory()).find(({ name }) => name.endsWith('-in-22623'));
    const [groupId, ruleId] = rule.id.split('.');
    await vpc.rules(groupId).delete(ruleId);
  });
  // A service that cannot be read hides nothing that the others show.
  dir.setFaults({ requests: [{ path: 'dns_records', status: 403 }] });
  const events = (await dir.ok('gather bootstrap --json')).stdout.split('\n').map((line) => JSON.parse(line));
  expect(events.at(-1)).toMatchObject({
    type: 'gathered',
    causes: [{ problem: expect.stringContaining('no inbound security rule for port 22623') }],
  });
});

test('the SSH flags are checked before anything is opened', async () => {
  const dir = InstallDir.fromFixture();
  const refusals = {
    '--ssh-from 0.0.0.0/0': 'to everyone',
    '--ssh-from 10.1.2.3/8': 'must be 10.1.2.3/32 or 10.0.0.0/8',
    '--ssh-from example.com': 'not an IPv4 CIDR',
    '--key id_rsa': 'needs --ssh-from',
  };
  for (const [flags, message] of Object.entries(refusals))
    expect((await dir.expect(3, `gather bootstrap ${flags}`)).stderr).toContain(message);
});
