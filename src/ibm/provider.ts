import { isOutage, words } from '../provider-faults.js';
import type { Environment } from '../surroundings.js';
import type { Endpoints } from './endpoints.js';

/** Less the variables that would give IBM's programs another key, region, endpoint or tags than we chose. */
export function withoutIbmSettings(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !/^(IC|IBMCLOUD|BM|BLUEMIX)_/.test(name)));
}

/** The only way that the key reaches Terraform. */
export const providerEnvironment = (apiKey: string, endpoints: Endpoints): Environment => ({
  IC_API_KEY: apiKey,
  ...endpoints,
});

/** Power VS writes `[GET /path][500]` or `(status 503)`, storage `status code: 500`, and the rest `"StatusCode": 500` or none. */
const statusIn = /(?:\]\[|\(status |status[ _]?code"?: ?)(\d{3})\b/i;

const throttled = words('rate limit(ed)?', 'too many requests');
const lasting = words('forbidden', 'not authorized', 'unauthorized', 'quotas?', 'capacity', 'insufficient');
/** A balancer that is busy, as opposed to one that has failed. */
const busy = words("its status is '*(UPDATE|CREATE|MAINTENANCE|MIGRATE)_PENDING");

/** The provider gives no status but the one in its text, and never retries a Power VS call. */
export function isPassingFault(cause: string): boolean {
  // Most resources report in YAML, which folds long lines.
  const text = cause.replace(/\s+/g, ' ');
  const status = Number(statusIn.exec(text)?.[1]);
  if (status === 429 || throttled.test(text)) return true;
  if (status === 401 || status === 403 || lasting.test(text)) return false;
  // Another cluster has just started an import in the same workspace.
  if (text.includes('cos-images][409]')) return true;
  return (status >= 500 && status !== 501) || isOutage(text) || busy.test(text);
}
