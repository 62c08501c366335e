import type { ConnectionOptions } from 'node:tls';
import { type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { ExitCode, InstallerError, messageOf } from './errors.js';

/** Routes HTTPS by the proxy variables of `env`, never by those of this process. */
export function dispatcherFor(
  env: Record<string, string | undefined>,
  tls: Pick<ConnectionOptions, 'ca' | 'cert' | 'key'> = {},
): Dispatcher {
  const given = env.HTTPS_PROXY || env.https_proxy || '';
  // Like Terraform and kubectl, take a bare host:port.
  const httpsProxy = given === '' || given.includes('://') ? given : `http://${given}`;
  if (httpsProxy && !URL.canParse(httpsProxy)) {
    throw new InstallerError(ExitCode.other, 'HTTPS_PROXY is not a URL. Write http://[user:password@]host:port');
  }
  const noProxy = env.NO_PROXY || env.no_proxy || '';
  return new EnvHttpProxyAgent({ httpProxy: '', httpsProxy, noProxy, connect: tls, requestTls: tls });
}

/** `fetch` says only "fetch failed" and keeps the reason further down. */
export function reasonOf(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(reasonOf).join(', ');
  return error instanceof Error && error.cause instanceof Error ? reasonOf(error.cause) : messageOf(error);
}
