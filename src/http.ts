import { once } from 'node:events';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import type { ConnectionOptions } from 'node:tls';
import { Client, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { ExitCode, InstallerError, messageOf } from './errors.js';
import type { Environment } from './surroundings.js';

function proxyIn(env: Environment): { httpsProxy: string; noProxy: string } {
  const given = env.HTTPS_PROXY || env.https_proxy || '';
  // Like Terraform and kubectl, take a bare host:port.
  const httpsProxy = given === '' || given.includes('://') ? given : `http://${given}`;
  if (httpsProxy && !URL.canParse(httpsProxy)) {
    throw new InstallerError(ExitCode.other, 'HTTPS_PROXY is not a URL. Write http://[user:password@]host:port');
  }
  return { httpsProxy, noProxy: env.NO_PROXY || env.no_proxy || '' };
}

/** Routes HTTPS by the proxy variables of `env`, never by those of this process. */
export function dispatcherFor(
  env: Environment,
  tls: Pick<ConnectionOptions, 'ca' | 'cert' | 'key' | 'secureContext' | 'rejectUnauthorized'> = {},
): Dispatcher {
  return new EnvHttpProxyAgent({ httpProxy: '', ...proxyIn(env), connect: tls, requestTls: tls });
}

/** The proxy for a host, by the rules of `dispatcherFor`. undici keeps its matching of NO_PROXY to itself. */
export function proxyFor(env: Environment, { host, port }: { host: string; port: number }): URL | undefined {
  const { httpsProxy, noProxy } = proxyIn(env);
  const exempts = (entry: string): boolean =>
    [host, `${host}:${port}`].some((name) => `.${name}`.endsWith(entry.replace(/^(\*?\.)?/, '.')));
  const isExempt =
    noProxy === '*' ||
    noProxy
      .toLowerCase()
      .split(/[,\s]+/)
      .some(exempts);
  return httpsProxy && !isExempt ? new URL(httpsProxy) : undefined;
}

/** A plain connection, routed as `dispatcherFor` routes HTTPS. */
export async function connectTo(
  env: Environment,
  { host, port }: { host: string; port: number },
  signal: AbortSignal,
): Promise<Duplex> {
  const target = `${host}:${port}`;
  const via = proxyFor(env, { host, port });
  if (!via) {
    const socket = connect({ host, port });
    await once(socket, 'connect', { signal }).catch((error) => {
      socket.destroy();
      throw error;
    });
    return socket;
  }
  const { origin, username, password } = via;
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
  const headers = { host: target, ...(username && { 'proxy-authorization': `Basic ${login}` }) };
  const proxy = new Client(origin);
  const { statusCode, socket } = await proxy.connect({ path: target, headers, signal }).finally(() => proxy.destroy());
  if (statusCode === 200) return socket;
  socket.on('error', () => undefined).destroy();
  throw new Error(`the proxy answered ${statusCode}`);
}

/** `fetch` says only "fetch failed" and keeps the reason further down. */
export function reasonOf(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(reasonOf).join(', ');
  return error instanceof Error && error.cause instanceof Error ? reasonOf(error.cause) : messageOf(error);
}
