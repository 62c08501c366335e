import { createHash } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import * as z from 'zod';
import type { CommonConfig } from '../config/types.js';
import { ExitCode, InstallerError } from '../errors.js';
import { parseJson } from '../json.js';
import type { Files } from './files.js';

const ignitionSchema = z.object({
  ignition: z.object({ version: z.string() }),
  storage: z
    .object({
      files: z
        .array(
          z.object({
            path: z.string(),
            contents: z.object({ source: z.string().nullish(), compression: z.string().nullish() }).optional(),
          }),
        )
        .default([]),
    })
    .optional(),
});

export function parseIgnition(name: string, content: Buffer): z.infer<typeof ignitionSchema> {
  const ignition = parseJson(content, ignitionSchema);
  if (ignition) return ignition;
  throw new InstallerError(
    ExitCode.config,
    `${name} is not an Ignition config: it must be JSON with \`ignition.version\`.`,
  );
}

/** The files that bootstrap.ign puts in these folders of /opt/openshift. */
export async function embeddedFiles(bootstrap: Buffer, folders: readonly string[]): Promise<Files> {
  const files: Files = new Map();
  for (const { path, contents } of parseIgnition('bootstrap.ign', bootstrap).storage?.files ?? []) {
    const name = path.replace(/^\/opt\/openshift\//, '');
    if (!folders.some((folder) => name.startsWith(folder)) || !contents?.source?.startsWith('data:')) continue;
    const bytes = Buffer.from(await (await fetch(contents.source)).arrayBuffer());
    files.set(name, contents.compression === 'gzip' ? gunzipSync(bytes) : bytes);
  }
  return files;
}

export const ignitionHash = (content: Buffer): string => `sha512-${createHash('sha512').update(content).digest('hex')}`;

/** Ignition refuses a whole config if one of its lists repeats an entry. */
const distinct = (entries: string[] | undefined): string[] | undefined => entries && [...new Set(entries)];

/** A config small enough for user data, which has the machine fetch the real one and check it. */
export function pointerTo(url: string, hash: string, { proxy, additionalTrustBundle }: CommonConfig): string {
  const certificateAuthorities = distinct(additionalTrustBundle)?.map((pem) => ({
    source: `data:text/plain;charset=utf-8;base64,${Buffer.from(pem).toString('base64')}`,
  }));
  return JSON.stringify({
    ignition: {
      version: '3.2.0',
      config: { replace: { source: url, verification: { hash } } },
      proxy: proxy && {
        httpProxy: proxy.httpProxy,
        httpsProxy: proxy.httpsProxy,
        noProxy: distinct(proxy.noProxy?.split(',')),
      },
      security: certificateAuthorities && { tls: { certificateAuthorities } },
    },
  });
}

const pointerSchema = z.object({
  ignition: z.object({ config: z.object({ replace: z.object({ source: z.url() }) }) }),
});

/** The expiring URL in the bootstrap machine's user data. */
export function sourceOfPointer(pointer: string): string {
  const source = parseJson(pointer, pointerSchema)?.ignition.config.replace.source;
  if (!source) throw new Error("The bootstrap machine's user data points at no URL");
  return source;
}
