import { X509Certificate } from 'node:crypto';
import { getCACertificates } from 'node:tls';
import { readUserFile } from '../config/read-file.js';
import { ExitCode, InstallerError } from '../errors.js';

/** Which certificates we and the provider take from vCenter. */
export interface Trust {
  insecure: boolean;
  /** PEM certificates: the system's, and those that were given. */
  authorities: string[];
}

export async function loadTrust(given: {
  insecure?: boolean | undefined;
  caFile?: string | undefined;
  authorities: string[];
}): Promise<Trust> {
  const own = given.caFile ? [await readAuthorities(given.caFile)] : [];
  // A system's folder of certificates holds most of them several times over.
  const system = new Set(getCACertificates('system'));
  return { insecure: given.insecure ?? false, authorities: [...given.authorities, ...own, ...system] };
}

async function readAuthorities(path: string): Promise<string> {
  const refuse = (problem: string) =>
    new InstallerError(ExitCode.config, `vsphere.caFile: ${problem}`, {
      next: "Name a PEM file with the authority's certificate. A relative path starts at the install directory.",
    });
  const bytes = await readUserFile(path);
  if (!bytes) throw refuse(`${path} does not exist`);
  // This drops a byte order mark, behind which the provider would not find the certificate.
  const text = new TextDecoder().decode(bytes);
  try {
    new X509Certificate(text);
  } catch {
    throw refuse(`${path} holds no certificate in PEM form`);
  }
  return text;
}
