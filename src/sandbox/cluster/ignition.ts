import * as z from 'zod';

const resource = z.object({
  source: z.string(),
  httpHeaders: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
  verification: z
    .object({
      hash: z
        .string()
        .regex(/^sha(256|512)-[0-9a-f]+$/)
        .optional(),
    })
    .default({}),
});
export type Resource = z.infer<typeof resource>;

const isDistinct = (keys: string[]): boolean => new Set(keys).size === keys.length;
const duplicate = 'duplicate entry defined';
const authorities = z.array(resource).refine((all) => isDistinct(all.map(({ source }) => source)), duplicate);

const ignition = z.object({
  ignition: z.object({
    version: z.string().regex(/^3\.[0-5]\.0$/, 'unsupported config version'),
    config: z.object({ replace: resource.optional(), merge: z.array(resource).default([]) }).prefault({}),
    proxy: z
      .object({
        httpProxy: z.string(),
        httpsProxy: z.string(),
        noProxy: z.array(z.string()).refine(isDistinct, duplicate),
      })
      .partial()
      .default({}),
    security: z
      .object({ tls: z.object({ certificateAuthorities: authorities.default([]) }).prefault({}) })
      .prefault({}),
  }),
  storage: z
    .object({
      files: z.array(z.object({ path: z.string(), contents: resource.partial().default({}) })).default([]),
    })
    .prefault({}),
});
export type Ignition = z.infer<typeof ignition>;

/** A failure that Ignition does not retry: the machine drops to an emergency shell and has to be replaced. */
export class BootFailure extends Error {}

export function parseIgnition(text: string, what: string): Ignition {
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch {
    throw new BootFailure(`${what} is not valid Ignition: it is not JSON`);
  }
  const result = ignition.safeParse(data);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
  throw new BootFailure(`${what} is not valid Ignition: ${problems.join('; ')}`);
}

/** Anything but a data URL reads as empty, so that nothing is ever fetched from outside. */
export async function inlineText(source = ''): Promise<string> {
  return source.startsWith('data:') ? (await fetch(source)).text() : '';
}
