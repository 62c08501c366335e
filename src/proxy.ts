import { Agent } from 'node:https';
import ipaddr from 'ipaddr.js';
import { isIn, isWithin } from './addresses.js';
import { ExitCode, InstallerError } from './errors.js';
import type { Endpoint, Environment } from './surroundings.js';
import { seconds } from './wait.js';

// undici, axios and Node each read NO_PROXY their own way, and none as Terraform does. So all are told the route.

function exempts(entry: string, { host, port }: Endpoint): boolean {
  if (ipaddr.IPv4.isValidCIDR(entry)) return ipaddr.IPv4.isValid(host) && isIn(host, entry);
  const domain = entry.replace(/^\*?\./, '');
  return entry === '*' || isWithin(host, domain) || isWithin(`${host}:${port}`, domain);
}

/** The proxy that `env` names, unless it exempts the host. */
export function proxyFor(env: Environment, target: Endpoint): URL | undefined {
  const given = env.HTTPS_PROXY || env.https_proxy;
  const exemptions = (env.NO_PROXY || env.no_proxy || '').toLowerCase().match(/[^,\s]+/g) ?? [];
  if (!given || exemptions.some((entry) => exempts(entry, target))) return undefined;
  // Like Terraform and kubectl, take a bare host:port.
  const proxy = URL.parse(given.includes('://') ? given : `http://${given}`);
  // Node would go past a proxy of another kind without a word.
  if (proxy?.protocol === 'http:' || proxy?.protocol === 'https:') return proxy;
  throw new InstallerError(
    ExitCode.other,
    'HTTPS_PROXY is not the URL of an HTTP proxy. Write http://[user:password@]host:port',
  );
}

/** The same for a URL. Plain HTTP is never proxied. */
export function proxyForUrl(env: Environment, url: string | URL): URL | undefined {
  const { protocol, hostname, port } = new URL(url);
  return protocol === 'https:' ? proxyFor(env, { host: hostname, port: Number(port || 443) }) : undefined;
}

const timeout = seconds(30);

/** Node's timeouts and signals do not reach a TLS handshake that stalls inside the tunnel. */
class TunnelAgent extends Agent {
  override createConnection(
    ...[options, done]: Parameters<Agent['createConnection']>
  ): ReturnType<Agent['createConnection']> {
    const limit = setTimeout(() => socket?.destroy(new Error('no connection through the proxy in time')), timeout);
    const socket = super.createConnection(options, (error, stream) => {
      clearTimeout(limit);
      done?.(error, stream);
    });
    return socket;
  }
}

const agents = new Map<string | undefined, Agent>();

/** For an SDK that is built on `node:https`. Clients with the same route share their connections. */
export const httpsAgentFor = (env: Environment, url: string): Agent =>
  agents.getOrInsertComputed(proxyForUrl(env, url)?.href, (HTTPS_PROXY) => {
    const options = { keepAlive: true, timeout };
    return HTTPS_PROXY ? new TunnelAgent({ ...options, proxyEnv: { HTTPS_PROXY } }) : new Agent(options);
  });
