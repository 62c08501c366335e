import * as z from 'zod';
import { ExitCode, InstallerError } from '../errors.js';
import { words } from '../provider-faults.js';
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

const passing = words(
  'unable to complete DNS exchange',
  // Another install has written the owner record at the same moment. The next attempt says so.
  'inconsistent result after apply: When applying changes to dns_txt_record_set\\.owner',
);

export const isPassingDnsFault = (cause: string): boolean => passing.test(cause);

/** The provider's words for a refusal do not say what was refused. */
export function dnsAdviceFor(cause: string): string | undefined {
  if (/dns: bad (authentication|signature|time)/.test(cause))
    return "The DNS server does not accept the TSIG key. Check DNS_UPDATE_KEYSECRET, vsphere.dns.keyName, vsphere.dns.keyAlgorithm and this machine's clock.";
  if (/DNS record.*REFUSED/.test(cause))
    return "The DNS server does not let the key of vsphere.dns.keyName change this record. Check the zone's update policy.";
  return undefined;
}
