import { gunzipSync } from 'node:zlib';
import * as z from 'zod';
import { messageOf } from '../../../errors.js';
import { BootFailure, type Ignition, inlineText, parseIgnition } from '../ignition.js';

const dataKey = 'guestinfo.ignition.config.data';

/** The config that a machine was given, with all that it merges from data URLs. Other merges are left to be fetched. */
export async function configIn(extraConfig: Record<string, string>): Promise<Ignition> {
  const data = extraConfig[dataKey];
  if (!data) throw new BootFailure(`it has no ${dataKey}`);
  try {
    return await rendered(parseIgnition(decode(data, extraConfig[`${dataKey}.encoding`] ?? ''), dataKey));
  } catch (error) {
    throw error instanceof BootFailure ? error : new BootFailure(`${dataKey} cannot be decoded: ${messageOf(error)}`);
  }
}

function decode(data: string, encoding: string): string {
  if (encoding === '') return data;
  if (!/^(gz(ip)?\+)?b(ase)?64$/.test(encoding)) throw new Error(`unsupported encoding "${encoding}"`);
  if (!z.base64().safeParse(data).success) throw new Error('illegal base64 data');
  const bytes = Buffer.from(data, 'base64');
  return String(encoding.startsWith('gz') ? gunzipSync(bytes) : bytes);
}

async function rendered(config: Ignition): Promise<Ignition> {
  const { replace, merge } = config.ignition.config;
  if (replace) throw new BootFailure('the simulated machines on vSphere follow no ignition.config.replace');
  const isInline = ({ source }: { source: string }) => source.startsWith('data:');
  let result = {
    ...config,
    ignition: { ...config.ignition, config: { merge: merge.filter((each) => !isInline(each)) } },
  };
  for (const child of merge.filter(isInline)) {
    result = merged(result, await rendered(parseIgnition(await inlineText(child), 'a merged config')));
  }
  return result;
}

/** Of two entries with one key, the child's wins. */
function merged(parent: Ignition, child: Ignition): Ignition {
  const both = <T>(listOf: (config: Ignition) => T[], key: keyof T): T[] => [
    ...new Map([parent, child].flatMap(listOf).map((entry) => [entry[key], entry])).values(),
  ];
  const certificateAuthorities = both(({ ignition }) => ignition.security.tls.certificateAuthorities, 'source');
  return {
    ignition: {
      ...parent.ignition,
      config: { merge: both(({ ignition }) => ignition.config.merge, 'source') },
      security: { tls: { certificateAuthorities } },
    },
    storage: { files: both(({ storage }) => storage.files, 'path') },
    systemd: { units: both(({ systemd }) => systemd.units, 'name') },
  };
}

export async function fileIn({ storage }: Ignition, path: string): Promise<string | undefined> {
  const file = storage.files.find((each) => each.path === path);
  return file && inlineText(file.contents);
}
