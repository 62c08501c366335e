import { expect, test } from 'vitest';
import { Account } from '../../dist/src/sandbox/account/account.js';
import { fromSnapshot } from '../support/snapshots.ts';

// The `installed` snapshot shows that the same account, left whole, becomes a cluster.

const remove = (table, values) => table.delete(table.find(values).id);

function unsign({ machines }) {
  const { id, userData } = machines.all().find(({ name }) => name.endsWith('-bootstrap'));
  const pointer = atob(userData).replace(/X-Amz-Signature=\w+/, `X-Amz-Signature=${'0'.repeat(64)}`);
  machines.update(id, { userData: btoa(pointer) });
}

test.for([
  {
    lacking: 'a listener',
    damage: ({ listeners }) => remove(listeners, { port: 22623 }),
    reason: /master-0: waiting: .*has no listener on port 22623/,
  },
  {
    lacking: 'a security rule',
    damage: ({ rules }) => remove(rules, { direction: 'inbound', portMin: 22623 }),
    reason: /master-0: waiting: .*has no security group rule that admits .* on port 22623/,
  },
  {
    lacking: 'the api-int record',
    damage: ({ dnsRecords }) => remove(dnsRecords, { name: 'api-int.demo.example.com' }),
    reason: /master-0: waiting: api-int\.demo\.example\.com has no DNS record/,
  },
  {
    lacking: 'a transit connection',
    damage: ({ connections }) => remove(connections, { networkType: 'power_virtual_server' }),
    reason: /master-0: waiting: .*no transit gateway has both/,
  },
  { lacking: "the URL's signature", damage: unsign, reason: /bootstrap: failed to boot: .*403 SignatureDoesNotMatch/ },
  {
    lacking: 'the right image name',
    damage: ({ images }) => images.update(images.all()[0].id, { name: 'another-name' }),
    reason: /now independent[\s\S]*waiting: .*image rhcos-demo-/,
    wait: 'install-complete',
    exitCode: 6,
  },
])('an install fails without $lacking', async ({ damage, reason, wait = 'bootstrap-complete', exitCode = 5 }) => {
  const dir = await fromSnapshot('applied');
  // So fast that the wait below outlasts a whole install.
  const speed = 100_000;
  const account = Account.open(dir.sandboxDir, { speed });
  damage(account.tables);
  account.close();
  dir.setFaults({});
  dir.write('sandbox/cluster.log', '');

  await dir.withSandbox(async () => {
    await expect.poll(() => dir.read('sandbox/cluster.log'), { timeout: 120_000 }).toMatch(reason);
    const { stderr } = await dir.expect(exitCode, `wait-for ${wait} --timeout 300ms --sandbox-speed ${speed}`);
    expect(stderr).toMatch(/^Next: /m);
  });
});
