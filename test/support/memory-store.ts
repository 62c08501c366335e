import type { Store } from '../../src/state/store.js';

/** A shared store in memory. `beforeChange` may throw, as a killed process would stop. */
export class MemoryStore implements Store {
  shared = true;
  objects = new Map();
  beforeChange = () => undefined;

  constructor(readonly location = 's3://bucket/prefix') {}

  read = async (key) => this.objects.get(key);
  list = async (folder) => [...this.objects.keys()].filter((key) => !folder || key.startsWith(`${folder}/`)).sort();
  backend = () => ({});
  texts = () => Object.fromEntries([...this.objects].map(([key, content]) => [key, `${content}`]));

  async write(key, content) {
    this.beforeChange();
    this.objects.set(key, Buffer.from(content));
  }

  async create(key, content) {
    if (this.objects.has(key)) return false;
    await this.write(key, content);
    return true;
  }

  async remove(key) {
    this.beforeChange();
    this.objects.delete(key);
  }
}
