import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** One folder for the whole run, shared by its workers. A sandbox stops when its folder goes. */
export default function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), 'installer-tests-'));
  project.provide('runFolder', folder);
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
