import { createHash } from 'node:crypto';
import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { readIfPresent } from '../files.js';
import { toJson } from '../json.js';
import { LocalStore } from '../state/local-store.js';
import { type Lock, withLock } from '../state/locks.js';
import type { Environment } from '../surroundings.js';
import type { Pace } from '../wait.js';
import type { Configuration } from './formats.js';

const lockFile = '.terraform.lock.hcl';
const oneAtATime = pLimit(1);

/** Providers that all stacks share. Terraform trusts them only for checksums in a lock file, so that is kept too. */
export class ProviderCache {
  private readonly store: LocalStore;
  private readonly providers: string;
  private readonly checksumsKey: string;

  constructor(cacheDir: string, { terraform }: Configuration) {
    this.store = new LocalStore(cacheDir);
    this.providers = join(cacheDir, 'providers');
    this.checksumsKey = `checksums/${createHash('sha256').update(toJson(terraform.required_providers)).digest('hex')}`;
  }

  /** Runs `init`, one at a time, since Terraform's cache is not safe for concurrent use. */
  install(folder: string, pace: Pace, init: (env: Environment, lock: Lock) => Promise<unknown>): Promise<void> {
    return oneAtATime(() =>
      withLock(this.store, 'providers', { pace, wait: true }, async (lock) => {
        const known = await this.store.read(this.checksumsKey);
        if (known?.length) await writeFile(join(folder, lockFile), known);
        await mkdir(this.providers, { recursive: true });
        await init({ TF_PLUGIN_CACHE_DIR: this.providers }, lock);
        // There is no lock file if no provider needed installing.
        if (!known?.length)
          await this.store.write(this.checksumsKey, (await readIfPresent(join(folder, lockFile))) ?? '');
      }),
    );
  }

  /** Does all that `init` would for a root with no backend, without asking the registry. False if the cache cannot. */
  async lend(folder: string): Promise<boolean> {
    const known = await this.store.read(this.checksumsKey);
    if (!known?.length) return known !== undefined;
    if ((await this.store.list('providers')).length === 0) return false;
    await writeFile(join(folder, lockFile), known);
    await mkdir(join(folder, '.terraform'));
    await symlink(this.providers, join(folder, '.terraform', 'providers'));
    return true;
  }
}
