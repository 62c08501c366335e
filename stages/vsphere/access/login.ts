import * as z from 'zod';
import { hostAndPort } from '../../../src/config/vsphere/settings-schema.js';
import type { VsphereConfig } from '../../../src/config/vsphere/types.js';
import { ExitCode, InstallerError } from '../../../src/errors.js';
import type { Files } from '../../../src/openshift/files.js';
import { readManifest } from '../../../src/openshift/manifests.js';
import type { Login } from '../../../src/vsphere/api/transport.js';
import type { Run } from '../../driver.js';

export const serverOf = ({ platform: { vcenter } }: VsphereConfig): string =>
  vcenter.port === 443 ? vcenter.server : `${vcenter.server}:${vcenter.port}`;

export const loginInConfig = (config: VsphereConfig): Partial<Login> => ({ ...config.login, server: serverOf(config) });

const secretPath = 'openshift/99_cloud-creds-secret.yaml';
const secretSchema = z.object({ data: z.record(z.string(), z.string()).optional() });

/** The cluster's own login. */
export function loginInManifests(manifests: Files | undefined, { platform }: VsphereConfig): Partial<Login> {
  if (!manifests?.has(secretPath)) return {};
  const { data = {} } = readManifest(manifests, secretPath, secretSchema);
  const field = (name: string): string =>
    Buffer.from(data[`${platform.vcenter.server}.${name}`] ?? '', 'base64').toString();
  return { user: field('username'), password: field('password') };
}

/** The environment's password beats any other, and its server and user count last. Otherwise the first source wins. */
export function loginFrom({ surroundings, conceal }: Run, ...sources: (Partial<Login> | undefined)[]): Login {
  const { VSPHERE_SERVER, VSPHERE_USER, VSPHERE_PASSWORD } = surroundings.credentials;
  const all = [{ password: VSPHERE_PASSWORD }, ...sources, { server: VSPHERE_SERVER, user: VSPHERE_USER }];
  conceal(...all.flatMap((source) => source?.password || []));
  function first(field: keyof Login, what: string): string {
    const value = all.find((source) => source?.[field])?.[field];
    if (value) return value;
    throw new InstallerError(ExitCode.config, `${what} is not known.`, {
      next: `Set VSPHERE_${field.toUpperCase()}, or give it under platform.vsphere in install-config.yaml.`,
    });
  }
  const server = first('server', "vCenter's host name");
  // The value is not repeated, since a URL may hold a password.
  if (!hostAndPort(server)) {
    throw new InstallerError(
      ExitCode.config,
      `${server === VSPHERE_SERVER ? 'VSPHERE_SERVER' : "vCenter's name"} is not a host.`,
      {
        next: 'Write a DNS name or an IPv4 address, with :PORT if that is not 443, and no scheme or path.',
      },
    );
  }
  return {
    server,
    user: first('user', 'The user for vCenter'),
    password: first('password', 'The password for vCenter'),
  };
}
