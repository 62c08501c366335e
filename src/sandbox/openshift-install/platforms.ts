import { parse } from 'yaml';
import * as z from 'zod';
import { ExitCode, InstallerError, messageOf } from '../../errors.js';
import type { Identity, PlatformParts } from './assets.js';
import { asGoDecodes } from './decode.js';
import { decoderOf } from './install-config.js';
import type { Invocation } from './invocation.js';
import * as powervs from './powervs/config.js';
import * as vsphere from './vsphere/config.js';

export type InstallConfig = powervs.Config | vsphere.Config;

const platformKeys = z.object({ platform: z.object({ vsphere: z.unknown().optional() }) });
const isVsphere = (config: InstallConfig): config is vsphere.Config => 'vsphere' in config.platform;

export function loadInstallConfig(source: string, invocation: Invocation): InstallConfig {
  try {
    // Pretty errors would quote the file, and with it the pull secret.
    const document: unknown = parse(source, { version: '1.1', prettyErrors: false });
    const platform = platformKeys.safeParse(asGoDecodes(platformKeys, document, [])).data?.platform;
    return (platform?.vsphere ? vsphere : powervs).loadConfig(decoderOf(document, invocation), invocation.release);
  } catch (error) {
    throw new InstallerError(
      ExitCode.config,
      `failed to load asset "Install Config": failed to create install config: invalid "install-config.yaml" file: ${messageOf(error)}`,
    );
  }
}

export async function partsOf(
  config: InstallConfig,
  identity: Identity,
  { release, env }: Invocation,
): Promise<PlatformParts> {
  return isVsphere(config)
    ? (await import('./vsphere/parts.js')).vsphereParts({ ...identity, config, release })
    : (await import('./powervs/parts.js')).powerParts({ ...identity, config, release }, env);
}
