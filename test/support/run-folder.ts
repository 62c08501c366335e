import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cacheDir } from '../../dist/src/cli/cache.js';
import { findEngine } from '../../dist/src/terraform/binary.js';

/** One folder and one engine for the whole run, shared by its workers. A sandbox stops when its folder goes. */
export default async function setup(project) {
  const onDownload = () => console.error(`Neither terraform nor tofu is on PATH. Downloading OpenTofu to ${cacheDir}.`);
  const engine = await findEngine({ env: process.env, cacheDir, signal: new AbortController().signal, onDownload });
  project.provide('enginePath', engine.path);

  const folder = mkdtempSync(join(tmpdir(), 'installer-tests-'));
  project.provide('runFolder', folder);
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
