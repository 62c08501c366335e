import { X509Certificate } from 'node:crypto';
import sshpk from 'sshpk';
import * as z from 'zod';
import { refused, textWhere } from './fields.js';

// No message in this file may repeat a value.

function attempt<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

export const apiKey = refused('must not be in this file. Remove it and set IBMCLOUD_API_KEY in the environment');

export const pullSecretFix = 'Paste it from https://console.redhat.com/openshift/install/pull-secret, in single quotes';

const registryLogin = z.union([z.object({ auth: z.string() }), z.object({ credsStore: z.string() })]);
const registryLogins = z.object({
  auths: z.record(z.string(), registryLogin).refine((auths) => Object.keys(auths).length > 0),
});

/** Pasted without quotes, its JSON is read as a YAML section. */
export const pullSecret = z.preprocess(
  (value) => (typeof value === 'string' ? value : JSON.stringify(value)),
  textWhere((value) => {
    const json = attempt((): unknown => JSON.parse(value));
    if (json === undefined) return `is not valid JSON. ${pullSecretFix}`;
    if (registryLogins.safeParse(json).success) return undefined;
    return `needs "auths" with at least one registry, each with "auth" or "credsStore". ${pullSecretFix}`;
  }),
);

export const sshKeysIn = (value: string): string[] =>
  value
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);

const publicKey = (line: string): sshpk.Key | undefined =>
  attempt(() => sshpk.parseKey(line.split(/\s+/, 2).join(' '), 'ssh'));

/** OpenShift also takes the keys of hardware tokens, which sshpk does not read. */
const tokenKey = /^sk-(ssh-ed25519|ecdsa-sha2-nistp256)@openssh\.com\s+AAAA[A-Za-z0-9+/]{90,}={0,2}(\s|$)/;

const sshKeyFix = 'Paste the content of a .pub file, one key a line';

export const sshKey = textWhere((value) => {
  if (/PRIVATE KEY|PuTTY-User-Key/.test(value)) return `holds a private key. ${sshKeyFix}`;
  const keys = sshKeysIn(value);
  if (keys.length === 0) return `holds no key. ${sshKeyFix}`;
  const bad = keys.findIndex((line) => !publicKey(line) && !tokenKey.test(line));
  return bad < 0 ? undefined : `its line ${bad + 1} is not an OpenSSH public key. ${sshKeyFix}`;
}).describe(sshKeyFix);

export function firstStrongRsaKey(keys: string[]): string | undefined {
  const key = keys.map(publicKey).find((parsed) => parsed?.type === 'rsa' && parsed.size >= 2048);
  return key && `ssh-rsa ${key.toBuffer('rfc4253').toString('base64')}`;
}

export const isFipsKey = (line: string): boolean => /^(ssh-rsa|ecdsa-)/.test(line);

export const certificatesIn = (bundle: string): string[] =>
  (bundle.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? []).map((pem) => `${pem}\n`);

export const trustBundle = textWhere((value) => {
  const fix = 'Paste whole PEM certificates, indented under "additionalTrustBundle: |"';
  const certificates = certificatesIn(value);
  if (certificates.length === 0) return `holds no certificate. ${fix}`;
  if (certificates.length !== value.split('-----BEGIN').length - 1)
    return `holds a key or a part of a certificate. ${fix}`;
  const bad = certificates.findIndex((pem) => !attempt(() => new X509Certificate(pem)));
  return bad < 0 ? undefined : `its certificate ${bad + 1} cannot be read. ${fix}`;
});
