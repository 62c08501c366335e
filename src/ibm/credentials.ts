import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { ExitCode, InstallerError } from '../errors.js';

const variables = ['IC_API_KEY', 'IBMCLOUD_API_KEY', 'BM_API_KEY', 'BLUEMIX_API_KEY'];
const credentialsFile = z.object({ apikey: z.string().optional() });

/** Looks where openshift-install does, but the environment wins: that program leaves stale keys in its file. */
export function findApiKey(env: NodeJS.ProcessEnv): string {
  const path = env.POWERVS_AUTH_FILEPATH || join(env.HOME || homedir(), '.powervs', 'config.json');
  const key = variables.map((name) => env[name]?.trim()).find(Boolean) ?? keyInFile(path);
  if (key) return key;
  throw new InstallerError(ExitCode.config, `No IBM Cloud API key in ${variables.join(', ')} or ${path}`, {
    next: 'Set IBMCLOUD_API_KEY.',
  });
}

function keyInFile(path: string): string | undefined {
  try {
    return credentialsFile.parse(JSON.parse(readFileSync(path, 'utf8'))).apikey?.trim();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') return undefined;
    // A parser's message quotes the text, which holds the key.
    const cause = code ?? 'it is not a JSON object with a text "apikey"';
    throw new InstallerError(ExitCode.config, `Cannot read the API key from ${path}: ${cause}`, {
      next: 'Repair the file, or set IBMCLOUD_API_KEY.',
    });
  }
}
