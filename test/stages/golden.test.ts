import { expect, test } from 'vitest';
import { diagnosticsOf, expectGoldenStacks } from '../support/golden.ts';
import { InstallDir } from '../support/install-dir.ts';

test('the stacks match their golden files, and are valid with no warning', async () => {
  const stacks = await expectGoldenStacks('demo');

  const rules = Object.values(stacks.security.resource.ibm_is_security_group_rule);
  expect(rules.filter((rule) => rule.port_min <= 22 && 22 <= rule.port_max)).toEqual([]);
  expect(new Set(rules.filter((rule) => rule.port_min === 22623).map((rule) => rule.remote))).toEqual(
    new Set(['192.168.18.0/24']),
  );
  expect(JSON.stringify(stacks)).not.toMatch(/time_sleep|local-exec|terraform_remote_state/);

  // Validation would have found fault, had there been any.
  rules[0].direction = 'sideways';
  await new InstallDir().stoppedAfterTest().withSandbox(async ({ terraformEnv }) => {
    expect(JSON.stringify(await diagnosticsOf(JSON.stringify(stacks.security), terraformEnv))).toContain('sideways');
  });
});
