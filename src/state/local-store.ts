import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { link, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { filesBelow, hasCode, ifPresent, writePrivate } from '../files.js';
import type { Store } from './store.js';

// A command reads hundreds of small files, and each would cost four trips to the thread pool.
const readAtOnce = async (path: string): Promise<Buffer> => readFileSync(path);

/** A store in a folder, a file per key. */
export class LocalStore implements Store {
  readonly location: string;
  readonly shared = false;

  constructor(folder: string) {
    this.location = resolve(folder);
  }

  read(key: string): Promise<Buffer | undefined> {
    return ifPresent(readAtOnce(join(this.location, key)));
  }

  write(key: string, content: Buffer | string): Promise<void> {
    return writePrivate(join(this.location, key), content);
  }

  async create(key: string, content: Buffer | string): Promise<boolean> {
    const path = join(this.location, key);
    const draft = `${path}.${randomUUID()}`;
    await writePrivate(draft, content);
    try {
      // Unlike an exclusive open, a link never shows a half-written file.
      await link(draft, path);
      return true;
    } catch (error) {
      if (hasCode(error, 'EEXIST')) return false;
      throw error;
    } finally {
      await rm(draft, { force: true });
    }
  }

  remove(key: string): Promise<void> {
    return rm(join(this.location, key), { force: true });
  }

  list(folder: string): Promise<string[]> {
    return filesBelow(this.location, folder);
  }

  backend(key: string): Record<string, unknown> {
    return { local: { path: join(this.location, key) } };
  }
}
