import { cp, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Configuration } from '../../src/terraform/formats.js';
import { replay, type Trial } from '../support/trial.js';

export interface PeerStack {
  name: string;
  /** With its variables' values as defaults, over a copy of its state. */
  configuration: Configuration;
  needs: string[];
}

const readJson = async (path: string) => JSON.parse(await readFile(path, 'utf8'));

/** Applies every stage through a wrapper that keeps what Terraform is given, so that the peers get the very same. */
export async function installAndCapture(trial: Trial): Promise<PeerStack[]> {
  const captured = join(trial.folder, 'captured');
  const wrapper = join(trial.folder, 'terraform');
  await mkdir(captured);
  const keep = 'cp main.tf.json terraform.tfvars.json "$(mktemp -d "$(dirname "$0")/captured/XXXXXX")"';
  await writeFile(wrapper, `#!/bin/sh\n[ "$1" = apply ] && ${keep}\nexec terraform "$@"\n`, { mode: 0o755 });
  const { steps } = replay(await trial.installer('create', 'cluster', '--no-wait', '--json', '--engine', wrapper));

  const configurations = new Map<string, Configuration>();
  for (const folder of await readdir(captured)) {
    const configuration = await readJson(join(captured, folder, 'main.tf.json'));
    const values = await readJson(join(captured, folder, 'terraform.tfvars.json'));
    for (const [name, value] of Object.entries(values)) configuration.variable[name].default = value;
    const { local } = configuration.terraform.backend;
    const name = basename(dirname(local.path));
    const copy = join(trial.folder, 'states', `${name}.tfstate`);
    await cp(local.path, copy);
    local.path = copy;
    configurations.set(name, configuration);
  }

  // The peers have no steps but stacks, so a stack needs the stacks behind its other steps.
  const stacksBefore = (name: string): string[] =>
    (steps.find((step) => step.name === name)?.after ?? []).flatMap((other) =>
      configurations.has(other) ? [other] : stacksBefore(other),
    );
  return [...configurations].map(([name, configuration]) => ({
    name,
    configuration,
    needs: [...new Set(stacksBefore(name))],
  }));
}
