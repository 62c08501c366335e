import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { lastBundle } from '../support/bundle.ts';
import { newFolder } from '../support/install-dir.ts';
import { fromSnapshot } from '../support/snapshots.ts';
import { newKey, startSshd } from '../support/sshd.ts';

test('node logs come over SSH through a port that is open to one source, and closed whatever happens', async () => {
  const dir = await fromSnapshot('bootstrapped');
  const [key, otherKey] = await Promise.all(['key', 'other'].map((name) => newKey(join(newFolder(), name))));
  const sshd = await startSshd(`${key}.pub`);
  const faults = { sshServerPort: sshd.port };
  const gather = (source = '203.0.113.10/32', identity = key) =>
    `gather bootstrap --ssh-from ${source} --key ${identity}`;
  const opened = async () =>
    (await dir.inventory())
      .map(({ name }) => name)
      .filter((name) => /^bootstrap-node$|(^|:)22$|-ssh-(in|out)$/.test(name));

  // Each create's reply is lost once.
  const lost = ['rules', 'pools', 'listeners'].map((kind) => ({
    method: 'POST',
    path: `/${kind}$`,
    status: 503,
    perform: true,
    times: 1,
  }));
  dir.setFaults({ ...faults, requests: lost });
  await dir.ok(gather());
  const nodes = gunzipSync(lastBundle(dir)['nodes.tar.gz']).toString();
  const masters = Object.values(await dir.json('output control_plane_addresses'));
  expect(nodes).toMatch(new RegExp(`--id \\d{14} ${masters.join(' ')}\n`));
  expect(nodes).toContain(readFileSync(`${key}.pub`, 'utf8').split(' ')[1]);
  expect(await opened()).toEqual([]);

  dir.setFaults(faults);
  expect((await dir.expect(1, gather('198.51.100.0/24'))).stderr).toContain('Cannot reach api.demo.example.com:22');
  expect((await dir.expect(1, gather(undefined, otherKey))).stderr).toContain('Permission denied');
  expect(Object.keys(lastBundle(dir))).toEqual(['cloud.json', 'installer.log', 'status.json', 'summary.txt']);
  expect(await opened()).toEqual([]);

  /** Signals a gather while the machine's script runs. */
  async function stopMidway(signal, meanwhile = async () => undefined) {
    rmSync(sshd.file('started'));
    writeFileSync(sshd.file('hold'), '');
    const running = dir.run(gather());
    await expect.poll(() => existsSync(sshd.file('started')), { timeout: 120_000 }).toBe(true);
    await meanwhile();
    running.kill(signal);
    const { exitCode } = await running;
    rmSync(sshd.file('hold'));
    return exitCode;
  }

  const interrupted = await stopMidway('SIGINT', async () => {
    await dir.ok('plan --stage security --stage post-bootstrap');
    expect(await opened()).toHaveLength(5);
  });
  expect(interrupted).toBe(8);
  expect(await opened()).toEqual([]);

  await stopMidway('SIGKILL');
  expect((await dir.ok('status')).stderr).toContain('may have left port 22 open');
  expect(await opened()).toHaveLength(5);
  await dir.ok('wait-for bootstrap-complete');
  expect(await opened()).toEqual([]);

  // Even if it cannot be closed on its own, it goes with the cluster.
  dir.setFaults({ ...faults, requests: [{ method: 'DELETE', path: '/rules/', status: 403, times: 2 }] });
  expect((await dir.ok(gather())).stderr).toContain('may have left port 22 open');
  await dir.ok('destroy cluster');
  expect(await opened()).toEqual([]);
});
