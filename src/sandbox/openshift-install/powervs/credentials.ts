import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Config } from './config.js';

/** The file wins over the environment, and the merged values are written back to it, key included. */
export function loadApiKey(env: NodeJS.ProcessEnv, config: Config): string {
  const path = env.POWERVS_AUTH_FILEPATH || join(homedir(), '.powervs', 'config.json');
  const saved: { apikey?: string } = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {};
  const apikey = saved.apikey || env.IC_API_KEY || env.IBMCLOUD_API_KEY || env.BM_API_KEY || env.BLUEMIX_API_KEY;
  if (!apikey)
    throw new Error('failed to fetch Platform Credentials Check: prompt for "IBM Cloud API Key" failed: EOF');

  const { userID: id, region, zone, powervsResourceGroup: resourcegroup } = config.platform.powervs;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, JSON.stringify({ id, apikey, region, zone, resourcegroup }), { mode: 0o600 });
  return apikey;
}
