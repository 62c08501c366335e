import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { dnsProvider, ibmProvider, vsphereProvider } from '../../src/bindings/provider.js';

const LAUNCHED = fileURLToPath(new URL('../../dist/src/sandbox/provider/launched.js', import.meta.url));
const PLATFORM = `${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}`;

/** A mirror that holds the stand-in as each provider. Add the credentials and the endpoints to its environment. */
export function providerMirror(dir: string): Record<string, string> {
  const env = mirrorOf(dir, [ibmProvider, vsphereProvider, dnsProvider], (path, name) =>
    writeFileSync(path, `#!/bin/sh\nexec '${process.execPath}' '${LAUNCHED}' ${name}\n`, { mode: 0o755 }),
  );
  return { ...env, TF_DISABLE_PLUGIN_TLS: '1' };
}

/**
 * Lays out a filesystem mirror in `dir`, for Terraform and OpenTofu, where `put` writes each provider's program.
 * Returns the environment in which `init` uses it and nothing else.
 */
export function mirrorOf(dir: string, providers, put): Record<string, string> {
  const mirror = join(dir, 'mirror');
  for (const host of ['registry.terraform.io', 'registry.opentofu.org']) {
    for (const { name, source, version } of providers) {
      const folder = join(mirror, host, source.toLowerCase(), version, PLATFORM);
      mkdirSync(folder, { recursive: true });
      put(join(folder, `terraform-provider-${name}_v${version}`), name);
    }
  }
  const config = join(dir, 'mirror.tfrc');
  writeFileSync(
    config,
    `provider_installation {\n  filesystem_mirror {\n    path = ${JSON.stringify(mirror)}\n  }\n}\n`,
  );
  return { TF_CLI_CONFIG_FILE: config, CHECKPOINT_DISABLE: '1' };
}
