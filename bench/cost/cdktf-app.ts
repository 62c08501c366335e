// The app that `cdktf deploy` runs. It hands over finished stacks, so it pays for neither bindings nor resources.
import { readFileSync } from 'node:fs';
import { App, TerraformStack } from 'cdktf';
import type { PeerStack } from './peer-stacks.js';

const app = new App({ skipValidation: true });
const given: PeerStack[] = JSON.parse(readFileSync('stacks.json', 'utf8'));
const stacks = given.map((each) => ({ ...each, stack: new TerraformStack(app, each.name) }));
for (const { stack, configuration, needs } of stacks) {
  for (const [block, body] of Object.entries(configuration)) stack.addOverride(block, body);
  for (const other of stacks) if (needs.includes(other.name)) stack.addDependency(other.stack);
}
app.synth();
