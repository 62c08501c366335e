import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { enginePath } from '../support/engine.ts';
import { newFolder } from '../support/install-dir.ts';
import { fromSnapshot } from '../support/snapshots.ts';

export const eventually = (read) => expect.poll(read, { timeout: 150_000, interval: 50 });
export const eventsOf = ({ stdout }) => stdout.split('\n').map((line) => JSON.parse(line));
export const resourcesThatWere = (action, result) =>
  eventsOf(result).flatMap((event) => (event.action === action ? [event.resource] : []));
export const stepsThat = (result, run) =>
  eventsOf(run)
    .flatMap((event) => (event.result === result ? [event.step] : []))
    .sort();
export const locksIn = (dir) => (dir.has('state/locks') ? readdirSync(dir.file('state/locks')) : []);
export const lose = (dir, ...paths) => paths.map((path) => rmSync(dir.file(`state/${path}`), { recursive: true }));
export const idsOf = async (dir, kind) =>
  (await dir.inventory()).flatMap((each) => (each.kind === kind ? [each.id] : []));

export function addressesIn(dir, stack) {
  const { resources } = JSON.parse(dir.read(`state/stacks/${stack}/terraform.tfstate`));
  return resources.flatMap(({ type, name, instances }) => instances.map(() => `${type}.${name}`));
}

/** An engine that runs these lines of shell before an apply. They may keep files in `$HERE`. */
export function engineWith(beforeApply) {
  const folder = newFolder();
  const path = join(folder, 'terraform');
  const script = `#!/bin/sh\nHERE='${folder}'\nif [ "$1" = apply ]; then\n${beforeApply}\nfi\nexec '${enginePath()}' "$@"\n`;
  writeFileSync(path, script, { mode: 0o755 });
  return { path, file: (name) => join(folder, name), has: (name) => existsSync(join(folder, name)) };
}

/** Loses every state and step record of a cluster that is built, and sees that all is imported and nothing made. */
export async function recoversFromLosingEverything(flags = '') {
  const dir = await fromSnapshot('applied');
  // The cluster must not get past bootstrap, after which its machines are no longer ours to import.
  dir.setFaults({ ageCertificatesHours: 48 });
  const stacks = readdirSync(dir.file('state/stacks'));
  const inStates = () => stacks.flatMap((stack) => addressesIn(dir, stack)).sort();
  const [inventory, addresses] = [await dir.inventory(), inStates()];
  lose(dir, 'stacks', 'steps');

  const run = await dir.ok(`create cluster --no-wait --json${flags}`);
  expect(await dir.inventory()).toEqual(inventory);
  expect(inStates()).toEqual(addresses);
  expect(resourcesThatWere('deleted', run)).toEqual([]);
  // The real provider, too, reads back less than was asked for, and updates these in place.
  expect(
    resourcesThatWere('updated', run).filter(
      (address) => !/^ibm_(iam_service_policy|cos_bucket|pi_key|pi_image)\./.test(address),
    ),
  ).toEqual([]);
  return dir;
}
