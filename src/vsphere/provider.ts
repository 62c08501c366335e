import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isOutage, words } from '../provider-faults.js';
import type { Environment } from '../surroundings.js';
import type { Login } from './api/transport.js';
import type { Trust } from './trust.js';

/** Less the variables that would have the provider skip certificate checks, or keep its calls or sessions on disk. */
export function withoutVsphereSettings(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !/^(VSPHERE|GOVMOMI)_/.test(name)));
}

/** The only way that the password reaches Terraform. `folder` must outlast Terraform's runs. */
export async function providerEnvironment(
  { server, user, password, trust }: Login & { trust: Trust },
  folder: string,
): Promise<Environment> {
  // The provider has no setting for an authority. This file takes the place of the system's, so it holds those too.
  const bundle = join(folder, 'authorities.pem');
  await writeFile(bundle, trust.authorities.map((pem) => `${pem}\n`).join(''));
  return {
    VSPHERE_SERVER: server,
    VSPHERE_USER: user,
    VSPHERE_PASSWORD: password,
    VSPHERE_ALLOW_UNVERIFIED_SSL: String(trust.insecure),
    SSL_CERT_FILE: bundle,
  };
}

const lasting = words('permission to perform', 'incorrect user name or password', 'x509', 'insufficient', 'forbidden');
const passing = words(
  'too many requests',
  'session is not authenticated',
  'another task is already in progress',
  'unable to communicate with the remote host',
  'error occurred while communicating with the remote host',
  // The clone of a killed run has only now shown itself. The next attempt adopts it.
  "the name '[^']+' already exists",
);

/** The provider passes on vCenter's sentence, and not the type of its fault. */
export const isPassingFault = (cause: string): boolean =>
  !lasting.test(cause) && (passing.test(cause) || isOutage(cause));
