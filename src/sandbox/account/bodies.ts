import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { StoredObject } from './model.js';
import type { Table } from './store.js';

/** The bodies of stored objects, each in a file of its own that goes when no object has it. */
export class Bodies {
  constructor(
    private readonly dir: string,
    objects: Table<StoredObject>,
  ) {
    objects.watch((before) => {
      if (before && !objects.find({ etag: before.etag })) rmSync(join(dir, before.etag), { force: true });
    });
  }

  /** Returns the body's ETag. */
  write(body: Uint8Array): string {
    const etag = createHash('md5').update(body).digest('hex');
    mkdirSync(this.dir, { recursive: true });
    writeFileSync(join(this.dir, etag), body, { mode: 0o600 });
    return etag;
  }

  read(object: StoredObject): Buffer<ArrayBuffer> {
    return readFileSync(join(this.dir, object.etag));
  }
}
