import { createHash } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import * as z from 'zod';

const resource = z.object({
  source: z.string(),
  compression: z.enum(['', 'gzip']).nullish(),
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

const file = z.object({
  path: z.string().startsWith('/', 'path not absolute'),
  mode: z.int().min(0).max(0o7777).default(0o644),
  contents: resource.partial().default({}),
});
const unit = z.object({
  name: z
    .string()
    .regex(
      /\.(service|socket|device|mount|automount|swap|target|path|timer|slice|scope)$/,
      'invalid systemd unit extension',
    ),
  enabled: z.boolean().nullish(),
  contents: z.string().nullish(),
});
const user = z.object({
  name: z.string(),
  sshAuthorizedKeys: z.array(z.string()).refine(isDistinct, duplicate).optional(),
});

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
      files: z
        .array(file)
        .refine((all) => isDistinct(all.map(({ path }) => path)), duplicate)
        .default([]),
    })
    .prefault({}),
  systemd: z
    .object({
      units: z
        .array(unit)
        .refine((all) => isDistinct(all.map(({ name }) => name)), duplicate)
        .default([]),
    })
    .prefault({}),
  passwd: z.object({ users: z.array(user).optional() }).optional(),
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

export function verify(body: Buffer, { verification }: Partial<Resource>, where: string): void {
  const [algorithm, expected] = verification?.hash?.split('-') ?? [];
  if (algorithm && createHash(algorithm).update(body).digest('hex') !== expected) {
    throw new BootFailure(`the hash of ${where} does not match verification.hash`);
  }
}

/** Anything but a data URL reads as empty, so that nothing is ever fetched from outside. */
export async function inlineText(resource: Partial<Resource>): Promise<string> {
  const { source = '', compression } = resource;
  if (!source.startsWith('data:')) return '';
  const stored = Buffer.from(await (await fetch(source)).arrayBuffer());
  const body = compression ? gunzipSync(stored) : stored;
  verify(body, resource, 'a data URL');
  return String(body);
}
