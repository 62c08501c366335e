import { isIP } from 'node:net';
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
  const names = new x509.SubjectAlternativeNameExtension(
    hosts.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value })),
  );
  const usage = new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]);
  return issue(subject, lifetime, [names, usage], signer);
}

export function newClient(signer: KeyPair, subject: string, lifetime: number): Promise<KeyPair> {
  return issue(subject, lifetime, [new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.clientAuth])], signer);
}

/** A PKCS#10 request in PEM, for a key that is thrown away. */
export async function newRequest(subject: string, names: x509.JsonGeneralName[]): Promise<string> {
  const request = await x509.Pkcs10CertificateRequestGenerator.create({
    name: subject,
    keys: await newKeys(),
    signingAlgorithm: algorithm,
    extensions: names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names)] : [],
  });
  return `${request.toString('pem').trimEnd()}\n`;
}

export async function signRequest(signer: KeyPair, pem: string): Promise<string> {
  const { subject, publicKey, extensions } = new x509.Pkcs10CertificateRequest(pem);
  const issuer = new x509.X509Certificate(signer.cert).subjectName;
  return certify({ subject, issuer, publicKey, extensions, signingKey: await signingKeyOf(signer) }, oneDay);
}

const newKeys = () => webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);

async function certify(
  fields: Omit<x509.X509CertificateCreateWithKeyParams, 'signingAlgorithm'>,
  lifetime: number,
): Promise<string> {
  const notBefore = new Date();
  const notAfter = new Date(notBefore.getTime() + lifetime);
  const certificate = await x509.X509CertificateGenerator.create({
    ...fields,
    notBefore,
    notAfter,
    signingAlgorithm: algorithm,
  });
  return `${certificate.toString('pem').trimEnd()}\n`;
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
  const { publicKey, privateKey } = await newKeys();
  const issuer = signer ? new x509.X509Certificate(signer.cert).subjectName : subject;
  const signingKey = signer ? await signingKeyOf(signer) : privateKey;
  return {
    cert: await certify({ subject, issuer, publicKey, signingKey, extensions }, lifetime),
    key: KeyObject.from(privateKey).export({ type: 'sec1', format: 'pem' }).toString(),
  };
}
