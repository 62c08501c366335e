import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { CodeMaker } from 'codemaker';
import dnsSchema from './dns.schema.json' with { type: 'json' };
import ibmSchema from './ibm.schema.json' with { type: 'json' };
import { dnsProvider, ibmProvider, vsphereProvider } from './provider.ts';
import vsphereSchema from './vsphere.schema.json' with { type: 'json' };

// Loading the generator runs `terraform version` and reports any trouble to HashiCorp. Generating needs neither.
process.env.CHECKPOINT_DISABLE = '1';
process.env.TERRAFORM_BINARY_NAME = 'true';
// The package's root import throws, as it loads a dependency that it does not declare.
const { TerraformProviderGenerator } = await import(
  '@cdktf/provider-generator/lib/get/generator/provider-generator.js'
);

const outDir = join(import.meta.dirname, 'generated');

for (const [provider, schema] of [
  [ibmProvider, ibmSchema],
  [vsphereProvider, vsphereSchema],
  [dnsProvider, dnsSchema],
] as const) {
  const versions = Object.keys(schema.provider_schemas).map((address) => [address, provider.version]);
  const code = new CodeMaker();
  const generator = new TerraformProviderGenerator(code, {
    ...schema,
    provider_versions: Object.fromEntries(versions),
  } as never);

  generator.generate({ ...provider, fqn: provider.source, isModule: false } as never);
  await code.save(outDir);

  // The barrels' imports lack extensions, and would load every type at once.
  for (const barrel of ['index.ts', 'lazy-index.ts']) await rm(join(outDir, 'providers', provider.name, barrel));
}
