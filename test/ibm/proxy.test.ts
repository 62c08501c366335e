import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { UnsecuredJWT } from 'jose';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { newAuthority, newServer, oneDay } from '../../dist/src/sandbox/openshift-install/certificates.js';
import { identity, kubeconfigFor } from '../openshift/kube-fixtures.ts';
import { newFolder, root } from '../support/install-dir.ts';

/** Node reads extra authorities only as it starts, so the clients run in a process of their own. */
const clients = `
  import { connectIbm } from './dist/src/ibm/cloud.js';
  import { endpointsFor } from './dist/src/ibm/endpoints.js';
  import { connectKube } from './dist/src/openshift/kube.js';
  import * as z from 'zod';
  const { SERVER: url, KUBECONFIG_TEXT } = process.env;
  const endpoints = endpointsFor(['IAM', 'ResourceManager', 'VPC'].map((name) => ({ name, url: url + '/v2' })));
  const cloud = connectIbm({ apiKey: 'key', endpoints, signal: new AbortController().signal, interval: () => 0 });
  const kube = connectKube(KUBECONFIG_TEXT, process.env);
  const calls = [() => cloud.resources.groupId('team'), () => cloud.vpc('us-south').vpcs.list(), () => kube.get('/version', z.unknown())];
  const results = [];
  for (const call of calls) results.push(await call().catch((error) => error.message));
  console.log(JSON.stringify(results));
  process.exit();
`;

const now = Math.floor(Date.now() / 1000);
const replies = {
  '/identity/token': {
    access_token: `${new UnsecuredJWT({ account: { bss: 'a' }, iat: now, exp: now + 3600 }).encode()}x`,
  },
  '/v2/resource_groups': { resources: [{ id: 'group-id', name: 'team' }] },
  '/v1/vpcs': { vpcs: [] },
  '/version': { minor: '33' },
};
const answers = ['group-id', [], { minor: '33' }];

let server: Server;
let proxy: Server;
let env: Record<string, string>;
let requests = [];
let logins = [];
const tunnelPorts = new Set();

beforeAll(async () => {
  const authority = await newAuthority('corporate', oneDay);
  server = createTlsServer(await newServer(authority, 'CN=localhost', ['localhost'], oneDay), (request, response) => {
    requests.push(tunnelPorts.has(request.socket.remotePort) ? 'tunnelled' : 'direct');
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify(replies[request.url.split('?')[0]]));
  });
  // It only tunnels, and only to the server above.
  proxy = createServer((_, response) => response.writeHead(405).end()).on('connect', (request, socket) => {
    logins.push(atob(request.headers['proxy-authorization']?.replace('Basic ', '') ?? ''));
    const onward = connect(server.address().port, '127.0.0.1', () => {
      tunnelPorts.add(onward.localPort);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(onward).pipe(socket);
    });
    for (const end of [socket, onward]) end.on('error', () => undefined);
  });
  await Promise.all([server, proxy].map((each) => once(each.listen(0, '127.0.0.1'), 'listening')));
  const [SERVER, NODE_EXTRA_CA_CERTS] = [`https://localhost:${server.address().port}`, join(newFolder(), 'ca.pem')];
  writeFileSync(NODE_EXTRA_CA_CERTS, authority.cert);
  env = { SERVER, NODE_EXTRA_CA_CERTS, KUBECONFIG_TEXT: kubeconfigFor(SERVER, authority.cert, identity('admin')) };
});
afterAll(() => {
  for (const each of [server, proxy]) each.close().closeAllConnections();
});

async function callWith(variables) {
  [requests, logins] = [[], []];
  tunnelPorts.clear();
  const options = { cwd: root, env: { ...env, ...variables }, extendEnv: false };
  return JSON.parse((await execa(process.execPath, ['--input-type=module', '-e', clients], options)).stdout);
}
const proxyAddress = () => `127.0.0.1:${proxy.address().port}`;

test('the IBM and Kubernetes clients tunnel through HTTPS_PROXY, with its password decoded', async () => {
  expect(await callWith({ HTTPS_PROXY: `http://me:p%40ss@${proxyAddress()}` })).toEqual(answers);
  expect(requests).toEqual(Array(4).fill('tunnelled'));
  expect(new Set(logins)).toEqual(new Set(['me:p@ss']));
});

test('a bare host and port is a plain proxy, as it is to Terraform', async () => {
  expect(await callWith({ https_proxy: proxyAddress(), NO_PROXY: '.example.com' })).toEqual(answers);
  expect(requests).toEqual(Array(4).fill('tunnelled'));
});

test('NO_PROXY sends them straight there', async () => {
  expect(await callWith({ HTTPS_PROXY: `http://${proxyAddress()}`, NO_PROXY: 'example.com,localhost' })).toEqual(
    answers,
  );
  expect(requests).toEqual(Array(4).fill('direct'));
});

test('no other variable names a proxy, as none does to Terraform', async () => {
  const proxyUrl = `http://${proxyAddress()}`;
  expect(await callWith({ ALL_PROXY: proxyUrl, HTTP_PROXY: proxyUrl })).toEqual(answers);
  expect(requests).toEqual(Array(4).fill('direct'));
});

test("without NODE_EXTRA_CA_CERTS, only the cluster's own authority is trusted", async () => {
  const results = await callWith({ HTTPS_PROXY: `http://${proxyAddress()}`, NODE_EXTRA_CA_CERTS: '' });
  expect(results).toEqual([expect.stringContaining('certificate'), expect.stringContaining('certificate'), answers[2]]);
  expect(results[0]).toContain('NODE_EXTRA_CA_CERTS');
});
