import * as z from 'zod';
import { ExitCode, InstallerError } from '../errors.js';
import { parseJson } from '../json.js';
import type { Login } from './api/transport.js';

const login = z.object({
  vCenter: z.string().optional(),
  username: z.string().optional(),
  password: z.string().optional(),
});
const metadataSchema = z.object({
  infraID: z.string(),
  vsphere: login.extend({ VCenters: z.array(login).nullish() }).optional(),
});

/** The vCenter that openshift-install's metadata.json names. Releases from 4.17 have a list in place of one. */
export function loginInMetadata(content: Buffer, file: string): Partial<Login> | undefined {
  const metadata = parseJson(content, metadataSchema);
  if (!metadata) throw new InstallerError(ExitCode.config, `${file} is not JSON as openshift-install writes it.`);
  const found = [metadata.vsphere, ...(metadata.vsphere?.VCenters ?? [])].find((each) => each?.vCenter);
  return found && { server: found.vCenter, user: found.username || undefined, password: found.password || undefined };
}
