import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parseStateUrl, s3Access } from '../../src/state/s3-access.js';
import { S3Store } from '../../src/state/s3-store.js';
import { InstallDir } from '../support/install-dir.ts';

const keys = { AWS_ACCESS_KEY_ID: 'the-key-id', AWS_SECRET_ACCESS_KEY: 'the-secret-key' };

/** Answers each PUT with the next of these statuses, and a GET with what was first put. */
async function scripted(statuses) {
  let stored: Buffer | undefined;
  const server = createServer(async (request, reply) => {
    const body = await buffer(request);
    stored ??= body;
    reply.writeHead(request.method === 'PUT' ? statuses.shift() : 200).end(request.method === 'GET' ? stored : '');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const env = { ...keys, AWS_ENDPOINT_URL: `http://127.0.0.1:${server.address().port}` };
  return { env, store: new S3Store(s3Access('s3://bucket/a/b', env)) };
}

test('a store that overwrites in spite of If-None-Match is refused before anything is made', async () => {
  const { env } = await scripted([200, 200]);
  const dir = InstallDir.fromFixture();
  const options = { env: { ...env, INSTALLER_STATE_PASSPHRASE: 'a passphrase' } };
  const { stderr } = await dir.expect(3, 'create cluster --state s3://bucket/a', options);
  expect(stderr).toMatch(/^Error: s3:\/\/bucket\/a does not honour conditional writes.*\nNext: .*$/);
  expect(dir.has('state')).toBe(false);
});

test('so is one that does not implement it', async () => {
  await expect((await scripted([501])).store.requireConditionalWrites()).rejects.toThrow('does not honour');
});

test.each([
  ['is lost', [412], false],
  ['is tried again after a conflict', [409, 200], true],
  ['knows its own first attempt after a lost reply', [500, 412], true],
])('a conditional write %s', async (_, statuses, created) => {
  expect(await (await scripted(statuses)).store.create('locks/a.json', 'mine')).toBe(created);
});

test('calls go through HTTPS_PROXY', async () => {
  const asked = [];
  const proxy = createServer().listen(0, '127.0.0.1');
  proxy.on('connect', ({ url }, socket) => {
    asked.push(url);
    socket.end('HTTP/1.1 407 Proxy Authentication Required\r\ncontent-length: 0\r\n\r\n');
  });
  await once(proxy, 'listening');
  const address = `127.0.0.1:${proxy.address().port}`;
  onTestFinished(() => {
    vi.unstubAllEnvs();
    proxy.close();
  });
  for (const [name, value] of Object.entries({ https_proxy: `http://${address}`, no_proxy: '', NO_PROXY: '' }))
    vi.stubEnv(name, value);
  const store = new S3Store(s3Access('s3://bucket', { ...keys, AWS_ENDPOINT_URL: `https://${address}` }));
  await expect(store.read('identity.json')).rejects.toThrow('407');
  expect(asked).toEqual([address]);
});

test("Terraform's backend locks, and names no key", async () => {
  const backend = (await scripted([])).store.backend('stacks/iam/terraform.tfstate');
  expect(backend.s3).toMatchObject({ bucket: 'bucket', key: 'a/b/stacks/iam/terraform.tfstate', use_lockfile: true });
  expect(JSON.stringify(backend)).not.toMatch(/the-key-id|the-secret-key/);
});

test('the URL and the variables are checked before any call', () => {
  expect(parseStateUrl('s3://bucket/a/b/')).toEqual({ url: 's3://bucket/a/b', bucket: 'bucket', prefix: 'a/b/' });
  expect(parseStateUrl('s3://bucket').prefix).toBe('');
  for (const url of [
    '',
    'bucket/a',
    'https://bucket/a',
    's3://id:key@bucket/a',
    's3://bucket/../a',
    's3://bucket//a',
    's3://bucket/%{a}',
  ])
    expect(() => parseStateUrl(url), url).toThrow('--state must have the form s3://bucket/prefix.');
  expect(() => s3Access('s3://bucket', {})).toThrow('needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY');
  for (const endpoint of ['127.0.0.1:9', 'http://id:key@127.0.0.1'])
    expect(() => s3Access('s3://bucket', { ...keys, AWS_ENDPOINT_URL_S3: endpoint })).toThrow(
      'AWS_ENDPOINT_URL_S3 must be',
    );
});
