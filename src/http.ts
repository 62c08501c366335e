import { once } from 'node:events';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import type { ConnectionOptions } from 'node:tls';
import { Agent, Client, type Dispatcher, Pool, ProxyAgent } from 'undici';
import { messageOf } from './errors.js';
import { proxyFor, proxyForUrl } from './proxy.js';
import type { Endpoint, Environment } from './surroundings.js';

/** Routes HTTPS by the proxy variables of `env`, never by those of this process. */
export function dispatcherFor(
  env: Environment,
  trust: Pick<ConnectionOptions, 'ca' | 'cert' | 'key' | 'secureContext' | 'rejectUnauthorized'> = {},
): Dispatcher {
  // HTTP/2 would send the next poll down the connection that just timed out, such as one to a bootstrap machine that left.
  const tls = { ...trust, allowH2: false };
  return new Agent({
    factory(origin) {
      const via = proxyForUrl(env, origin);
      return via ? new ProxyAgent({ uri: via.href, requestTls: tls }) : new Pool(origin, { connect: tls });
    },
  });
}

/** A plain connection, routed as `dispatcherFor` routes HTTPS. */
export async function connectTo(env: Environment, { host, port }: Endpoint, signal: AbortSignal): Promise<Duplex> {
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
