import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { addressesIn, engineWith, eventsOf, eventually, idsOf, locksIn, stepsThat } from '../recovery/support.ts';
import { InstallDir, newFolder, root } from '../support/install-dir.ts';
import { childrenOf, stillRunning } from '../support/process-list.ts';
import { fromSnapshot } from '../support/snapshots.ts';

const kindsIn = async (dir) => (await dir.inventory()).map(({ kind }) => kind);

test('each stack in turn meets a lasting fault, stops at once with its cause, and the same command goes on', async () => {
  const dir = InstallDir.fromFixture();
  const refuse = (path, status, message, method = 'POST') => ({ method, path, status, message });
  const capacity = refuse('/pvm-instances$', 500, 'There is insufficient capacity in the zone');
  const rounds = [
    {
      iam: refuse('/serviceids/?$', 403, 'You are not authorized'),
      workspace: refuse('/ssh-keys$', 403, 'No access to keys'),
      'bootstrap-ignition': refuse('^/[^/]+$', 403, 'Access Denied', 'PUT'),
    },
    { network: refuse('/vpcs$', 400, 'One more VPC would be over quota') },
    { bootstrap: capacity, cluster: capacity, security: refuse('/rules$', 403, 'No access to rules') },
    { 'load-balancers': refuse('/listeners$', 403, 'No access to listeners') },
    { 'post-bootstrap': refuse('/members$', 403, 'No access to members', 'PUT') },
  ];
  await dir.inventory();
  for (const faults of rounds) {
    // With these certificates the cluster never starts, and so adds nothing to the account.
    dir.setFaults({ ageCertificatesHours: 48, requests: Object.values(faults) });
    const run = await dir.expect(4, 'create cluster --no-wait --json');
    expect(stepsThat('failed', run)).toEqual(Object.keys(faults).sort());
    for (const { message } of Object.values(faults)) expect(run.stderr).toContain(message);
    expect(run.stdout).not.toContain('trying again');
    expect(locksIn(dir)).toEqual([]);
    if (!faults.network) continue;
    // The image takes longest, and was still importing.
    expect(addressesIn(dir, 'image')).toEqual(['ibm_pi_image.rhcos']);
    expect(addressesIn(dir, 'network')).toEqual(
      expect.arrayContaining(['ibm_pi_dhcp.machines', 'ibm_tg_gateway.gateway']),
    );
    expect(
      eventsOf(run).filter(({ step }) => ['security', 'bootstrap', 'cluster', 'load-balancers'].includes(step)),
    ).toEqual([]);
  }
  dir.setFaults({ ageCertificatesHours: 48, requests: [{ method: 'PUT', path: '/members$', status: 409, times: 9 }] });
  await dir.ok('create cluster --no-wait');
  expect(await kindsIn(dir)).toEqual(await kindsIn(await fromSnapshot('applied')));
});

test('a passing fault that does not pass ends the run after a bounded number of attempts', async () => {
  const dir = await fromSnapshot('foundation');
  dir.setFaults({ requests: [{ method: 'POST', path: '/pvm-instances$', status: 429 }] });
  const { stderr } = await dir.expect(4, 'create cluster --stage bootstrap');
  expect(stderr.match(/trying again after/g)).toHaveLength(7);
  expect(stderr).toMatch(/Stage bootstrap: ibm_pi_instance\.bootstrap: error: Rate Limited/);
});

/** Starts the balancers' stage, and returns once the public one is complete and the private one still pending. */
async function withSlowPrivateBalancer(dir, options) {
  dir.setFaults({ latencies: [{ operation: 'lb.create', name: '-int$', seconds: 'never' }] });
  const run = dir.run('create cluster --stage post-bootstrap --json', options);
  let said = '';
  run.stdout.on('data', (chunk) => (said += chunk));
  await eventually(() =>
    ['ibm_is_lb_listener.public_api_listener', 'ibm_cis_dns_record.api'].every((address) =>
      said.includes(`"created","resource":"${address}"`),
    ),
  ).toBe(true);
  expect(await dir.names('ibm_cis_dns_record')).toEqual(['api.demo.example.com']);
  return { run, balancers: await idsOf(dir, 'ibm_is_lb') };
}

async function expectBalancersComplete(dir, balancers) {
  expect(await idsOf(dir, 'ibm_is_lb')).toEqual(balancers);
  expect(await dir.names('ibm_is_lb_listener')).toHaveLength(3);
  const { resources } = JSON.parse(dir.read('state/stacks/load-balancers/terraform.tfstate'));
  const attributesOf = (name) => resources.find((each) => each.name === name).instances[0].attributes;
  expect(attributesOf('api-int').content).toBe(attributesOf('private').hostname);
  expect(attributesOf('api-int').content).toMatch(/\.lb\.appdomain\.cloud$/);
  expect(locksIn(dir)).toEqual([]);
}

test('SIGTERM saves the state and leaves no child, and api-int waits for a far slower private balancer', async () => {
  const dir = await fromSnapshot('foundation');
  await dir.withSandbox(async () => {
    const { run, balancers } = await withSlowPrivateBalancer(dir);
    const children = childrenOf(run.pid);
    run.kill('SIGTERM');
    expect((await run).exitCode).toBe(8);
    expect([children.length, stillRunning(children), locksIn(dir)]).toEqual([1, [], []]);
    expect(addressesIn(dir, 'load-balancers')).toEqual(
      expect.arrayContaining(['ibm_is_lb.public', 'ibm_is_lb.private']),
    );

    dir.setFaults({});
    await dir.ok('create cluster --stage post-bootstrap');
    await expectBalancersComplete(dir, balancers);
  });
});

test('after SIGKILL the next run waits for the Terraform that is left, and removes its scratch folder', async () => {
  const dir = await fromSnapshot('foundation');
  const env = { TMPDIR: newFolder() };
  const { run, balancers } = await withSlowPrivateBalancer(dir, { env });
  run.kill('SIGKILL');
  await run;
  expect(readdirSync(env.TMPDIR)).toHaveLength(1);

  const next = dir.ok('create cluster --stage post-bootstrap', { env });
  await eventually(() => dir.read('installer.log')).toMatch(
    /the lock on load-balancers, held by process \d+ \(Terraform \d+\)/,
  );
  dir.setFaults({});
  await next;
  await expectBalancersComplete(dir, balancers);
  expect(readdirSync(env.TMPDIR)).toEqual([]);
});

test('a disk that fills up while Terraform or the installer writes loses nothing', async () => {
  const dir = InstallDir.fromFixture();
  // No file can grow past this many blocks, which is too few for the state.
  const engine = engineWith('ulimit -f 16');
  await dir.expect(4, `create cluster --stage iam --engine ${engine.path}`);
  const serviceIds = await idsOf(dir, 'ibm_iam_service_id');
  expect(serviceIds).toHaveLength(5);

  await dir.withSandbox(async () => {
    const command = [
      process.execPath,
      join(root, 'dist/src/cli/main.cjs'),
      'create',
      'cluster',
      '--stage',
      'iam',
      '--dir',
      dir.path,
    ];
    const { exitCode, stderr } = await execa('sh', ['-c', 'ulimit -f 0; exec "$@"', 'sh', ...command], {
      reject: false,
      env: { HOME: newFolder(), PATH: process.env.PATH },
      extendEnv: false,
    });
    expect([exitCode, locksIn(dir)], stderr).toEqual([1, []]);
    expect(stderr).toContain('file too large');
  });

  writeFileSync(
    dir.file('state/stacks/iam/terraform.tfstate'),
    dir.read('state/stacks/iam/terraform.tfstate').slice(0, 500),
  );
  expect((await dir.ok('create cluster --stage iam')).stderr).toContain('set its unreadable state aside');
  expect(await idsOf(dir, 'ibm_iam_service_id')).toEqual(serviceIds);
  expect(await dir.names('ibm_iam_service_policy')).toHaveLength(12);
});
