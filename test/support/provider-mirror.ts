import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { dnsProvider, ibmProvider, vsphereProvider } from '../../src/bindings/provider.js';

const LAUNCHED = fileURLToPath(new URL('../../dist/src/sandbox/provider/launched.js', import.meta.url));
const PLATFORM = `${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}`;

/**
 * Lays out a filesystem mirror in `dir` that holds the stand-in as each provider, for Terraform and OpenTofu.
 * Returns the environment in which `init` uses it and nothing else. Add the credentials and the endpoints.
 */
export function providerMirror(dir: string): Record<string, string> {
  const mirror = join(dir, 'mirror');
  for (const host of ['registry.terraform.io', 'registry.opentofu.org']) {
    for (const { name, source, version } of [ibmProvider, vsphereProvider, dnsProvider]) {
      const folder = join(mirror, host, source.toLowerCase(), version, PLATFORM);
      mkdirSync(folder, { recursive: true });
      const script = `#!/bin/sh\nexec '${process.execPath}' '${LAUNCHED}' ${name}\n`;
      writeFileSync(join(folder, `terraform-provider-${name}_v${version}`), script, { mode: 0o755 });
    }
  }
  const config = join(dir, 'mirror.tfrc');
  writeFileSync(
    config,
    `provider_installation {\n  filesystem_mirror {\n    path = ${JSON.stringify(mirror)}\n  }\n}\n`,
  );
  return { TF_CLI_CONFIG_FILE: config, TF_DISABLE_PLUGIN_TLS: '1', CHECKPOINT_DISABLE: '1' };
}
