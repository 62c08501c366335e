import { ExitCode, InstallerError } from '../errors.js';
import type { Environment } from '../surroundings.js';

export function findToken(credentials: Environment): string {
  const token = credentials.PHPIPAM_TOKEN?.trim();
  if (token && /^[!-~]+$/.test(token)) return token;
  throw new InstallerError(ExitCode.config, `PHPIPAM_TOKEN ${token ? 'holds more than a token' : 'is not set'}.`, {
    next: 'Set it to the code of the API app that vsphere.addresses.phpipam names.',
  });
}

/** No other program needs it. */
export const withoutToken = ({ PHPIPAM_TOKEN: _, ...env }: Environment): Environment => env;
