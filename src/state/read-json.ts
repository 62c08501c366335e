import type * as z from 'zod';
import { ExitCode, InstallerError } from '../errors.js';
import { parseJson } from '../json.js';
import type { Store } from './store.js';

/** Nothing if the key is absent; an error if it is damaged. */
export async function readJson<T>(store: Store, key: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const content = await store.read(key);
  return content && parseStored(store, key, content, schema);
}

export function parseStored<T>(store: Store, key: string, content: Buffer, schema: z.ZodType<T>): T {
  const value = parseJson(content, schema);
  if (value !== undefined) return value;
  throw new InstallerError(ExitCode.other, `${store.location}/${key} is damaged.`, {
    next: 'Restore it from a copy. Without one, `installer list clusters` shows what to remove with `installer destroy cluster --infra-id ID`.',
  });
}
