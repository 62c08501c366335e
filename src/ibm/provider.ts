import type { Endpoints } from './endpoints.js';

type Environment = Record<string, string | undefined>;

/** Less the variables that would give IBM's programs another key, region, endpoint or tags than we chose. */
export function withoutIbmSettings(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !/^(IC|IBMCLOUD|BM|BLUEMIX)_/.test(name)));
}

/** The only way that the key reaches Terraform. */
export const providerEnvironment = (apiKey: string, endpoints: Endpoints): Environment => ({
  IC_API_KEY: apiKey,
  ...endpoints,
});

const lasting = /\b40[13]\b|forbidden|not authorized|unauthorized|quota|capacity|insufficient/i;
const passing = [
  /(\[|\(|status(_?code)?"?:? ?)(429|50[0234])\b/i,
  /too many requests|internal server error|bad gateway|service unavailable|gateway time-?out/i,
  /connection (reset|refused)|\bEOF\b|i\/o timeout|TLS handshake timeout|deadline exceeded/i,
  /load_balancer_update_conflict|update_pending|already connected/i,
  // Another cluster has just started an import in the same workspace.
  /cos-images\]\[409\]/,
];

/** The provider gives no status but the one in its text, and never retries a Power VS call. */
export function isPassingFault(cause: string): boolean {
  return !lasting.test(cause) && passing.some((pattern) => pattern.test(cause));
}
