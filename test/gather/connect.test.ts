import { once } from 'node:events';
import { createServer as createProxy } from 'node:http';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { connectTo } from '../../dist/src/http.js';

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
