import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { BootFailure, type Ignition, parseIgnition, type Resource, verify } from '../ignition.js';
import { isExempt } from './egress.js';

const cosHost = /(?:^|\.)s3\.(?:(direct|private)\.)?[a-z-]+\.cloud-object-storage\.appdomain\.cloud$/;

function proxied({ httpsProxy, httpProxy, noProxy = [] }: Ignition['ignition']['proxy'], host: string): boolean {
  return Boolean(httpsProxy ?? httpProxy) && !isExempt(host, noProxy);
}

/** Follows `ignition.config.replace` to the sandbox's object storage, the only place that a machine can fetch from. */
export async function fetchReplacement(
  reach: (host: string, proxied: boolean) => void,
  { source, httpHeaders, verification }: Resource,
  proxy: Ignition['ignition']['proxy'],
  s3Endpoint: string,
): Promise<Ignition> {
  const url = URL.parse(source);
  if (!url) throw new BootFailure('the source of its Ignition config is not a URL');
  // The query holds the signature.
  const where = `${url.protocol}//${url.host}${url.pathname}`;
  const host = cosHost.exec(url.host);
  if (url.protocol !== 'https:' || !host || host[1] === 'private') throw new BootFailure(`cannot reach ${where}`);
  reach(url.host, proxied(proxy, url.host));

  const headers = { ...Object.fromEntries(httpHeaders.map(({ name, value }) => [name, value])), host: url.host };
  const request = get(s3Endpoint, { path: url.pathname + url.search, headers, agent: false });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  const body = await buffer(response);
  const { statusCode = 0 } = response;
  if (statusCode >= 500) throw new Error(`GET ${where} gave ${statusCode}; retrying`);
  if (statusCode !== 200) {
    throw new BootFailure(`GET ${where} gave ${statusCode} ${/<Code>(\w+)/.exec(String(body))?.[1] ?? ''}`);
  }

  verify(body, { verification }, where);
  return parseIgnition(String(body), where);
}
