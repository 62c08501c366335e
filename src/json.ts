import { isDeepStrictEqual } from 'node:util';
import type * as z from 'zod';

export const toJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Nothing if the content is not JSON of that shape. */
export function parseJson<T>(content: Buffer | string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(typeof content === 'string' ? content : new TextDecoder().decode(content)));
  } catch {
    return undefined;
  }
}

/** Names alone, since a value may be a secret. */
export function differingFields(before: unknown, after: unknown, path: string[] = []): string[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (!isRecord(before) || !isRecord(after)) return [path.join('.')];
  return Object.keys({ ...before, ...after }).flatMap((key) =>
    differingFields(before[key], after[key], [...path, key]),
  );
}

const isRecord = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;
