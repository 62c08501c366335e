import { expect, test } from 'vitest';
import { byHand } from '../support/by-hand.ts';
import { InstallDir } from '../support/install-dir.ts';
import { fromSnapshot } from '../support/snapshots.ts';
import { asArtifact, treeOf } from '../support/trees.ts';

const changingCalls = async (sandbox) => ({ ...(await sandbox.requestCounts()), GET: 0, HEAD: 0 });
const statuses = ({ stages }) => Object.fromEntries(stages.map(({ name, status }) => [name, status]));

test('before anything exists, plan lists every stack without openshift-install, and status and graph answer', async () => {
  const dir = asArtifact(InstallDir.fromFixture());
  const before = treeOf(dir.path);
  const { stacks } = JSON.parse((await dir.expect(2, 'plan --json --openshift-install /not/there')).stdout);
  expect(stacks.filter(({ basis, changes }) => basis === 'synthesized' && changes.length)).toHaveLength(10);
  expect(stacks.find(({ stack }) => stack === 'image')).toMatchObject({
    placeholders: ['cluster', 'workspace_guid'],
    changes: [{ action: 'add', address: 'ibm_pi_image.rhcos', details: ['<workspace_guid>'] }],
  });
  expect(await dir.json('status')).toMatchObject({ infraId: null, phase: 'new', next: 'installer create cluster' });
  const { stdout: mermaid } = await dir.ok('graph --format mermaid');
  expect(mermaid).toMatch(
    /^flowchart TD\n[\s\S]* {2}network --> security\n[\s\S]* {2}bootstrap_lease -\.-> post_bootstrap/,
  );
  expect(treeOf(dir.path)).toEqual(before);
});

test('drift shows in a plan that changes nothing, stops a stage that needs it, and can be allowed', {
  timeout: 600_000,
}, async () => {
  const original = await fromSnapshot('foundation');
  const dir = asArtifact(original);
  const outputs = await dir.json('output');
  await byHand(dir, async (cloud) => {
    const serviceId = (await dir.inventory()).find(({ kind }) => kind === 'ibm_iam_service_id');
    await cloud.iam.deleteServiceId(serviceId.id);
    await cloud.tags.detach(outputs.workspace_crn, ['installer.stage:network']);
    const rules = cloud.vpc('us-south').rules(outputs.public_api_group_id);
    await rules.delete((await rules.list())[0].id);
  });

  await dir.withSandbox(async (sandbox) => {
    const account = async () => [await sandbox.inventory(), await changingCalls(sandbox)];
    const [files, before] = [treeOf(dir.path), await account()];
    const { stdout } = await dir.expect(2, 'plan --stage iam,network,security');
    expect(stdout).toMatch(/add ibm_iam_service_id\.\S+ \(it was deleted\)/);
    expect(stdout).toContain('change ibm_resource_instance.workspace (+tag installer.stage:network)');
    expect(stdout).toMatch(/image \(stage network\): no changes[\s\S]*Plan: \d+ to add.* to change/);
    expect(treeOf(dir.path)).toEqual(files);

    const { stderr } = await dir.expect(4, 'create cluster --stage cluster --allow-validate-fail iam,network');
    expect(stderr).toMatch(/Warning: iam: it does not match/);
    expect(stderr).toMatch(/Error: Stage security: it does not match.*\n {2}- add ibm_is_security_group_rule/);
    expect(stderr).toContain('`installer create cluster --stage security');
    expect(await account()).toEqual(before);
  });

  // A denied look-up is a warning too.
  dir.setFaults({ requests: [{ method: 'GET', path: '/v1/serviceids', status: 403 }] });
  const { stdout } = await dir.ok('create cluster --stage security,cluster --allow-validate-fail iam,network --json');
  const events = stdout.split('\n').map((line) => JSON.parse(line));
  const warnings = events.filter(({ level }) => level === 'warn').map(({ step, message }) => `${step}: ${message}`);
  expect(warnings).toEqual(
    expect.arrayContaining([expect.stringMatching(/^iam: .*403/), expect.stringMatching(/^workspace: /)]),
  );
  expect(events.at(-1).type).toBe('summary');
  expect(await dir.names('ibm_pi_instance')).toHaveLength(3);
  expect(treeOf(dir.file('state'))['assets/manifests.json'].mode).toBe(0o600);

  await dir.stop();
  const status = await dir.json('status');
  expect(statuses(status)).toMatchObject({ security: 'applied', cluster: 'applied', bootstrap: 'pending' });
  expect(status.next).toBe('installer create cluster --stage bootstrap');
  expect(await dir.json('sandbox stop')).toEqual({ stopped: false });
});
