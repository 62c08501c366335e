import { join } from 'node:path';
import * as z from 'zod';
import type { Driver } from '../../stages/driver.js';
import { defaultPlatform, loadDriver, type PlatformName, platformAmong } from '../../stages/platforms.js';
import { readUserFile } from '../config/read-file.js';
import { parseYamlFile } from '../config/yaml-file.js';
import { ExitCode, InstallerError } from '../errors.js';
import { parseJson } from '../json.js';
import { assetKeys, metadataFile } from '../openshift/layout.js';
import type { Store } from '../state/store.js';
import type { Options } from './options.js';

/** For a command that needs no config: the directory's platform if it has one, and otherwise that of `--platform`. */
export async function platformOf(
  { dir, platform: asked }: Options,
  store: Store,
  guess?: () => Promise<PlatformName | undefined>,
): Promise<PlatformName> {
  const read = (name: string) => readUserFile(join(dir, name)).catch(() => undefined);
  const own =
    platformIn(await store.read(assetKeys.config)) ??
    platformAmong(parseJson((await read(metadataFile)) ?? '', z.looseObject({}))) ??
    platformIn(await read('install-config.yaml'));
  if (!own)
    return asked ?? platformAmong(documentIn(await read('installer.yaml'))) ?? (await guess?.()) ?? defaultPlatform;
  if (!asked || own === asked) return own;
  throw new InstallerError(
    ExitCode.config,
    `--platform is ${asked}, and ${dir} is the directory of a ${own} cluster.`,
    {
      next: 'Leave --platform out, or pass another --dir.',
    },
  );
}

export const driverOf = async (...sources: Parameters<typeof platformOf>): Promise<Driver> =>
  loadDriver(await platformOf(...sources));

const platformIn = (config: Buffer | undefined): PlatformName | undefined =>
  platformAmong(z.object({ platform: z.unknown() }).safeParse(documentIn(config)).data?.platform);

/** A file that cannot be read says nothing, and must not stand in the way of these commands. */
function documentIn(source: Buffer | undefined): unknown {
  try {
    return parseYamlFile(source ?? new Uint8Array(), 'the file').data;
  } catch (error) {
    if (error instanceof InstallerError) return undefined;
    throw error;
  }
}
