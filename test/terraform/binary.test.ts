import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { zipSync } from 'fflate';
import { afterAll, afterEach, beforeEach, expect, test, vi } from 'vitest';
import which from 'which';
import { findEngine } from '../../src/terraform/binary.js';
import { platform, release } from '../../src/terraform/opentofu-release.js';

const script = (banner) => `#!/bin/sh\necho '${banner}'\n`;
const archive = zipSync({ LICENSE: Buffer.from('text'), tofu: Buffer.from(script(`OpenTofu v${release.version}`)) });
const archivePath = `/mirror/v${release.version}/tofu_${release.version}_${platform}.zip`;

let folder = '';
let requests = [];
let serve = (response) => response.end();

// As GitHub does, the mirror redirects to the file. As a proxy, it refuses every tunnel.
const server = createServer((request, response) => {
  requests.push(request.url);
  if (request.url === '/asset') serve(response);
  else response.writeHead(302, { location: '/asset' }).end();
}).on('connect', (request, socket) => {
  requests.push(`CONNECT ${request.url}`);
  socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const host = `127.0.0.1:${server.address().port}`;

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'engine-'));
  requests = [];
  serve = (response) => response.end(archive);
  release.checksums[platform] = createHash('sha256').update(archive).digest('hex');
});
afterEach(() => rmSync(folder, { recursive: true }));
afterAll(() => void server.close());

function program(name, banner) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, script(banner), { mode: 0o755 });
  return path;
}

function find({ env = {}, ...options } = {}) {
  return findEngine({
    env: { PATH: `${folder}/a:${folder}/b`, INSTALLER_OPENTOFU_MIRROR: `http://${host}/mirror/`, ...env },
    cacheDir: join(folder, 'cache'),
    signal: new AbortController().signal,
    onDownload() {},
    ...options,
  });
}

test('recognises the real Terraform', async () => {
  const path = which.sync('terraform');
  expect(await find({ env: { PATH: dirname(path) } })).toEqual({
    path,
    flavour: 'terraform',
    version: expect.stringMatching(/^1\.\d\d\.\d/),
  });
});

test('prefers terraform to tofu, and a named engine to both', async () => {
  const tofu = program('a/tofu', 'OpenTofu v1.11.5');
  const terraform = program('b/terraform', 'Terraform v1.10.0');
  expect(await find()).toEqual({ path: terraform, flavour: 'terraform', version: '1.10.0' });
  for (const explicit of ['tofu', tofu]) {
    expect(await find({ explicit })).toEqual({ path: tofu, flavour: 'opentofu', version: '1.11.5' });
  }
  expect(requests).toEqual([]);
});

test('passes over what is too old or is something else, but refuses it when named', async () => {
  const old = program('a/terraform', 'Terraform v1.9.8');
  const other = program('a/tofu', 'A recipe for tofu');
  const path = program('b/tofu', 'OpenTofu v1.10.6');
  expect(await find()).toMatchObject({ path });
  await expect(find({ explicit: old })).rejects.toThrow('Terraform 1.9.8 is older than 1.10.0');
  await expect(find({ explicit: other })).rejects.toThrow('neither Terraform nor OpenTofu');
  await expect(find({ explicit: join(folder, 'none') })).rejects.toThrow('no such executable');
});

test('downloads OpenTofu once, and again if the copy is damaged', async () => {
  const onDownload = vi.fn();
  const engine = await find({ onDownload, env: { PATH: undefined } });
  expect(engine).toMatchObject({ flavour: 'opentofu', version: release.version });
  expect(await find({ onDownload })).toEqual(engine);
  expect(onDownload).toHaveBeenCalledOnce();
  expect(requests).toEqual([archivePath, '/asset']);
  writeFileSync(engine.path, '');
  expect(await find()).toEqual(engine);
});

test('racing downloads leave one whole file', async () => {
  const [first, ...others] = await Promise.all([find(), find(), find(), find()]);
  expect(others).toEqual([first, first, first]);
  expect(readdirSync(dirname(first.path))).toEqual(['tofu']);
});

test.each([
  ['another file', (response) => response.end(zipSync({ tofu: Buffer.from('other') })), /has the SHA-256/],
  ['an error', (response) => response.writeHead(404).end(), /HTTP 404/],
  ['half a file', (response) => response.write(archive.slice(0, 50), () => response.destroy()), /Cannot download/],
])('keeps nothing when the mirror sends %s', async (_name, answer, message) => {
  serve = answer;
  await expect(find()).rejects.toMatchObject({ exitCode: 1, message: expect.stringMatching(message) });
  expect(readdirSync(folder)).toEqual([]);
});

test('an interrupt ends the download', async () => {
  const interrupt = new AbortController();
  serve = () => interrupt.abort(new Error('interrupted'));
  await expect(find({ signal: interrupt.signal })).rejects.toThrow(/^interrupted$/);
  expect(readdirSync(folder)).toEqual([]);
});

test('downloads through HTTPS_PROXY and does not show its password', async () => {
  const env = { INSTALLER_OPENTOFU_MIRROR: `https://${host}`, HTTPS_PROXY: `http://user:MARKER@${host}` };
  await expect(find({ env })).rejects.toThrow(/^(?!.*MARKER).*403/s);
  expect(requests).toEqual([`CONNECT ${host}`]);
});

test('says so when no build is pinned for this machine', async () => {
  delete release.checksums[platform];
  await expect(find()).rejects.toThrow(`no build for ${platform}`);
});
