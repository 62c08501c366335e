import * as z from 'zod';
import { ExitCode, InstallerError } from '../errors.js';
import type { Endpoint, Environment } from '../surroundings.js';

/** Less the variables that would give the provider another server, key or way of signing than we chose. */
export function withoutDnsSettings(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('DNS_UPDATE_')));
}

export function findKeySecret(credentials: Environment): string {
  const secret = credentials.DNS_UPDATE_KEYSECRET?.trim();
  if (secret && z.base64().safeParse(secret).success) return secret;
  throw new InstallerError(ExitCode.config, `DNS_UPDATE_KEYSECRET is not ${secret ? 'base64' : 'set'}.`, {
    next: 'Set it to the secret of the TSIG key that vsphere.dns.keyName names.',
  });
}

/** The only way that the secret reaches Terraform. */
export const dnsProviderEnvironment = (
  { host, port }: Endpoint,
  key: { name: string; algorithm: string; secret: string },
): Environment => ({
  DNS_UPDATE_SERVER: host,
  DNS_UPDATE_PORT: String(port),
  DNS_UPDATE_KEYNAME: key.name.replace(/\.?$/, '.'),
  DNS_UPDATE_KEYALGORITHM: key.algorithm,
  DNS_UPDATE_KEYSECRET: key.secret,
});
