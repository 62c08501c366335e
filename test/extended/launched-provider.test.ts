import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { InstallDir, newFolder } from '../support/install-dir.ts';
import { providerMirror } from '../support/provider-mirror.ts';

/** An engine that has to install and launch the provider, and that records each `init` with its lock file. */
function launchingEngine(folder, engine) {
  const script = `#!/bin/sh
unset TF_REATTACH_PROVIDERS
[ "$1" = init ] || exec ${engine} "$@"
{ ${engine} "$@" && cat .terraform.lock.hcl; } >> '${folder}/init.log'
`;
  writeFileSync(join(folder, 'engine'), script, { mode: 0o755 });
  return join(folder, 'engine');
}

test.for([
  ['terraform', 'registry.terraform.io'],
  ['tofu', 'registry.opentofu.org'],
])('%s installs the pinned provider once for stacks that start together', async ([engine, registry]) => {
  const [dir, folder] = [InstallDir.fromFixture(), newFolder()];
  const [flags, env] = [
    ['--stage', 'iam,network', '--engine', launchingEngine(folder, engine)],
    providerMirror(folder),
  ];
  // The provider cache lasts as long as the sandbox runs. A plan takes the provider from it with no `init`.
  await dir.withSandbox(async () => {
    await dir.ok(['create', 'cluster', ...flags], { env });
    await dir.ok(['plan', ...flags], { env });
  });
  expect(await dir.names('ibm_iam_service_id')).toHaveLength(5);
  expect(await dir.names('ibm_is_vpc')).toHaveLength(1);

  const log = readFileSync(join(folder, 'init.log'), 'utf8');
  const count = (text) => log.split(text).length - 1;
  expect(count('- Installing ibm-cloud/ibm v2.5.0')).toBe(1);
  const pin = `provider "${registry}/ibm-cloud/ibm" {\n  version     = "2.5.0"\n  constraints = "2.5.0"`;
  expect(count(pin), 'one for each apply').toBe(4);
  expect(new Set(log.match(/"h1:.+"/g)).size).toBe(1);
});
