import 'reflect-metadata';
import { createPrivateKey, KeyObject, webcrypto } from 'node:crypto';
import * as x509 from '@peculiar/x509';

/** Both in PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

export const oneDay = 24 * 3600 * 1000;
export const tenYears = 3650 * oneDay;

// The real ones are RSA, which takes seconds to generate.
const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

export function newAuthority(name: string, lifetime: number): Promise<KeyPair> {
  return issue(`OU=openshift, CN=${name}`, lifetime, [
    new x509.BasicConstraintsExtension(true, undefined, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature | x509.KeyUsageFlags.keyCertSign, true),
  ]);
}

export function newServer(signer: KeyPair, subject: string, hosts: string[], lifetime: number): Promise<KeyPair> {
  const names = new x509.SubjectAlternativeNameExtension(hosts.map((value) => ({ type: 'dns', value })));
  const usage = new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]);
  return issue(subject, lifetime, [names, usage], signer);
}

export function newClient(signer: KeyPair, subject: string, lifetime: number): Promise<KeyPair> {
  return issue(subject, lifetime, [new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.clientAuth])], signer);
}

function signingKeyOf({ key }: KeyPair): Promise<webcrypto.CryptoKey> {
  const der = createPrivateKey(key).export({ type: 'pkcs8', format: 'der' });
  return webcrypto.subtle.importKey('pkcs8', der, algorithm, false, ['sign']);
}

async function issue(
  subject: string,
  lifetime: number,
  extensions: x509.Extension[],
  signer?: KeyPair,
): Promise<KeyPair> {
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
  const notBefore = new Date();
  const certificate = await x509.X509CertificateGenerator.create({
    subject,
    issuer: signer ? new x509.X509Certificate(signer.cert).subjectName : subject,
    notBefore,
    notAfter: new Date(notBefore.getTime() + lifetime),
    publicKey: keys.publicKey,
    signingKey: signer ? await signingKeyOf(signer) : keys.privateKey,
    signingAlgorithm: algorithm,
    extensions,
  });
  return {
    cert: `${certificate.toString('pem').trimEnd()}\n`,
    key: KeyObject.from(keys.privateKey).export({ type: 'sec1', format: 'pem' }).toString(),
  };
}
