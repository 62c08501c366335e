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
