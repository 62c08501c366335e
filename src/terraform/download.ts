import { createHash } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { unzipSync } from 'fflate';
import { fetch } from 'undici';
import writeFileAtomic from 'write-file-atomic';
import { ExitCode, InstallerError, messageOf } from '../errors.js';
import { dispatcherFor, reasonOf } from '../http.js';
import type { Environment } from '../surroundings.js';
import { platform, release } from './opentofu-release.js';

const defaultBaseUrl = 'https://github.com/opentofu/opentofu/releases/download';

function failure(problem: string): InstallerError {
  return new InstallerError(ExitCode.other, `Cannot download OpenTofu ${release.version}: ${problem}`, {
    next: 'Install terraform or tofu on PATH, or name one with --engine',
  });
}

function archiveUrl(env: Environment): string {
  const base = env.INSTALLER_OPENTOFU_MIRROR || defaultBaseUrl;
  if (!URL.canParse(base) || !/^https?:\/\/[^@?#]+$/.test(base)) {
    throw failure('INSTALLER_OPENTOFU_MIRROR must be an http or https URL with no credentials or query');
  }
  return `${base.replace(/\/+$/, '')}/v${release.version}/tofu_${release.version}_${platform}.zip`;
}

async function fetchArchive(url: string, env: Environment, signal: AbortSignal): Promise<Uint8Array> {
  const dispatcher = dispatcherFor(env);
  try {
    const response = await fetch(url, { dispatcher, signal });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (error) {
    signal.throwIfAborted();
    throw failure(`${url}: ${reasonOf(error)}`);
  } finally {
    await dispatcher.destroy();
  }
}

/** Puts the pinned `tofu` at `path`. Processes that race here need no lock: each renames the same bytes into place. */
export async function downloadOpenTofu(path: string, env: Environment, signal: AbortSignal): Promise<void> {
  const expected = release.checksums[platform];
  if (!expected) throw failure(`no build for ${platform} is known`);
  const url = archiveUrl(env);
  const archive = await fetchArchive(url, env, signal);
  const actual = createHash('sha256').update(archive).digest('hex');
  if (actual !== expected) throw failure(`${url} has the SHA-256 ${actual}, not ${expected}`);

  const { tofu } = unzipSync(archive, { filter: ({ name }) => name === 'tofu' });
  if (!tofu) throw failure(`${url} holds no tofu program`);
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFileAtomic(path, Buffer.from(tofu.buffer, tofu.byteOffset, tofu.length), { mode: 0o755 });
  } catch (error) {
    throw failure(messageOf(error));
  }
}
