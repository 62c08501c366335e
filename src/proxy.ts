import { Agent } from 'node:https';
import { HttpsProxyAgent } from 'https-proxy-agent';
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

const agents = new Map<string | undefined, Agent>();

/** For an SDK that is built on `node:https`. Clients with the same route share their connections. */
export const httpsAgentFor = (env: Environment, url: string): Agent =>
  agents.getOrInsertComputed(proxyForUrl(env, url)?.href, (proxy) => {
    const options = { keepAlive: true, timeout: seconds(30) };
    // With Node's own `proxyEnv`, neither a timeout nor an interrupt ends a handshake that stalls in the tunnel.
    return proxy ? new HttpsProxyAgent(proxy, options) : new Agent(options);
  });
