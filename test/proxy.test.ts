import { once } from 'node:events';
import { createServer as createProxy } from 'node:http';
import { createSecureServer } from 'node:http2';
import { get } from 'node:https';
import { connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { request } from 'undici';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connectTo, dispatcherFor } from '../dist/src/http.js';
import { httpsAgentFor, proxyFor } from '../dist/src/proxy.js';
import { newAuthority, newServer, oneDay } from '../dist/src/sandbox/openshift-install/certificates.js';

async function portOf(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

test('a plain connection follows HTTPS_PROXY and NO_PROXY', async () => {
  const port = await portOf(createServer((socket) => socket.end('direct')));
  const proxyPort = await portOf(
    createProxy().on('connect', ({ url, headers }, socket) => {
      const isKnown = headers['proxy-authorization'] === `Basic ${btoa('me:p@ss')}`;
      socket.end(isKnown ? `HTTP/1.1 200 OK\r\n\r\nproxied to ${url}` : 'HTTP/1.1 407 Who\r\n\r\n');
    }),
  );
  const HTTPS_PROXY = `http://me:p%40ss@127.0.0.1:${proxyPort}`;
  const greeting = async (env) => text(await connectTo(env, { host: 'localhost', port }, new AbortController().signal));

  expect(await greeting({})).toBe('direct');
  for (const NO_PROXY of ['*', 'a.example, localhost', '.localhost', `localhost:${port}`])
    expect(await greeting({ HTTPS_PROXY, NO_PROXY })).toBe('direct');
  for (const NO_PROXY of ['', 'host', 'localhost:1'])
    expect(await greeting({ HTTPS_PROXY, NO_PROXY })).toBe(`proxied to localhost:${port}`);
  await expect(greeting({ HTTPS_PROXY: `127.0.0.1:${proxyPort}` })).rejects.toThrow('407');
});

test.each([
  ['s3.example.com', 'example.com', true],
  ['s3.example.com', '*.example.com', true],
  ['s3.example.com', ' other.org , *', true],
  ['s3.example.com', 'S3.Example.com:443', true],
  ['s3.example.com', 'ample.com,10.0.0.0/8,,', false],
  ['10.1.2.3', 'example.com,10.0.0.0/8', true],
  ['10.1.2.3', '10.1.2.3', true],
  ['11.1.2.3', '10.0.0.0/8,fd00::/8,11.1.2.3/99', false],
])('%s with NO_PROXY="%s" is reached directly: %s', (host, NO_PROXY, isDirect) => {
  const via = proxyFor({ HTTPS_PROXY: 'proxy.example.org:3128', NO_PROXY }, { host, port: 443 });
  expect(via?.href).toBe(isDirect ? undefined : 'http://proxy.example.org:3128/');
});

test.each(['socks5://me:secret@proxy.example.org:1080', 'me:secret@proxy example'])(
  'the proxy %s is refused',
  (HTTPS_PROXY) => {
    expect(() => proxyFor({ HTTPS_PROXY }, { host: 'example.com', port: 443 })).toThrow(
      /^HTTPS_PROXY is not the URL of an HTTP proxy. Write http:..\[user:password@]host:port$/,
    );
  },
);

test('a tunnel in which TLS never starts is closed, and the call fails', { timeout: 20_000 }, async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const proxy = createProxy();
  const port = await portOf(proxy);
  const url = `https://localhost:${port}`;
  const call = get(url, { agent: httpsAgentFor({ HTTPS_PROXY: `127.0.0.1:${port}` }, url) });
  const [, tunnel] = await once(proxy, 'connect');
  tunnel.write('HTTP/1.1 200 OK\r\n\r\n');
  await once(tunnel, 'data');

  vi.advanceTimersByTime(30_000);
  const [[error]] = await Promise.all([once(call, 'error'), once(tunnel, 'end')]);
  tunnel.end();
  expect(error.message).toContain('no connection through the proxy');
});

test('calls stay on HTTP/1.1 with a server that prefers HTTP/2, through a proxy too', async () => {
  const authority = await newAuthority('test', oneDay);
  const certificate = await newServer(authority, 'CN=localhost', ['localhost'], oneDay);
  const port = await portOf(
    createSecureServer({ ...certificate, allowHTTP1: true }, ({ httpVersion }, response) => response.end(httpVersion)),
  );
  let tunnels = 0;
  const proxyPort = await portOf(
    createProxy().on('connect', (_, socket) => {
      tunnels++;
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      const onward = connect(port, '127.0.0.1');
      socket.pipe(onward).pipe(socket);
      for (const end of [socket, onward]) end.on('error', () => undefined);
    }),
  );

  for (const env of [{}, { HTTPS_PROXY: `127.0.0.1:${proxyPort}` }]) {
    const dispatcher = dispatcherFor(env, { ca: authority.cert });
    expect(await (await request(`https://localhost:${port}`, { dispatcher })).body.text()).toBe('1.1');
    await dispatcher.destroy();
  }
  expect(tunnels).toBe(1);
});
