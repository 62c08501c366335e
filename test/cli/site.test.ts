import { expect, onTestFinished, test, vi } from 'vitest';
import { openSite } from '../../dist/src/cli/site.js';
import { enginePath } from '../support/engine.ts';
import { InstallDir } from '../support/install-dir.ts';

test("serviceEndpoints reach Terraform's environment, and the shell's own do not", async () => {
  const dir = InstallDir.fromFixture('demo', {
    'platform.powervs.serviceEndpoints': [
      { name: 'Power', url: 'https://power.invalid' },
      { name: 'VPC', url: 'https://vpc.invalid/v1' },
    ],
  });
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('IBMCLOUD_API_KEY', 'not-a-key');
  vi.stubEnv('IBMCLOUD_IAM_API_ENDPOINT', 'https://stray.invalid');
  vi.stubEnv('CHECKPOINT_DISABLE', '1');
  const reporter = { conceal() {}, logTo() {}, say() {}, emit() {} };
  const options = { dir: dir.path, engine: enginePath() };

  // Opening a directory for a check calls nothing.
  const site = await openSite({ options, reporter, signal: new AbortController().signal, defer() {} }, 'check');
  const { env } = await site.terraform();
  expect(Object.fromEntries(Object.entries(env).filter(([name]) => name.startsWith('IBMCLOUD_')))).toEqual({
    IBMCLOUD_PI_API_ENDPOINT: 'https://power.invalid',
    IBMCLOUD_IS_NG_API_ENDPOINT: 'https://vpc.invalid/v1',
  });
});
