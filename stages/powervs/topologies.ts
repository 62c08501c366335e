import type { InstallConfig } from '../../src/config/types.js';
import { ExitCode, InstallerError, listed } from '../../src/errors.js';

/** A valid config may still ask for what the stacks do not build. */
export function refuseUnsupported({ publish, platform }: InstallConfig): void {
  const unsupported = [
    publish === 'Internal' && 'publish: Internal (private and disconnected clusters)',
    platform.serviceEndpoints.length > 0 && 'platform.powervs.serviceEndpoints',
    platform.clusterOSImage && 'platform.powervs.clusterOSImage, which OpenShift does not apply to workers',
  ].filter((field) => typeof field === 'string');
  if (unsupported.length)
    throw new InstallerError(ExitCode.config, listed('This installer does not build:', unsupported));
}
