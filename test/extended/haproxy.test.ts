import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { newAuthority, oneDay } from '../../dist/src/sandbox/openshift-install/certificates.js';
import { haproxyConfig } from '../../dist/stages/vsphere/balancer/haproxy.js';
import { backendsOf } from '../../dist/stages/vsphere/balancer/status.js';
import { startBind } from '../support/bind.ts';
import { newFolder } from '../support/install-dir.ts';
import { freePorts } from '../support/ports.ts';

const domain = 'demo.example.test';
const at = (host) => `127.8.0.${host}`;
const [balancer, bootstrap, worker, insider] = [10, 11, 20, 99].map(at);
const masters = [12, 13, 14].map(at);
const masterNames = ['master-0', 'master-1', 'master-2'];
const [administrator, outsider] = ['127.9.0.1', '127.10.0.1'];
const patiently = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 });

test('HAProxy runs the generated config, and follows the records of bootstrap and the workers', async () => {
  const bind = await startBind(['example.test']);
  await bind.update(`add bootstrap.${domain} 60 A ${bootstrap}`);
  const [silent, ...free] = await freePorts(6);
  const ports = Object.fromEntries([6443, 22623, 80, 443, 9000].map((port, index) => [port, free[index]]));
  const tls = await newAuthority('test', oneDay);

  /** Answers with its name on all four ports. */
  async function machine(name, address) {
    const self = { ready: true, connections: 0 };
    const answer = (request, response) =>
      response.writeHead(request.url === '/readyz' && !self.ready ? 500 : 200).end(name);
    const servers = [6443, 22623, 80, 443].map((port) =>
      (port === 80 ? http.createServer(answer) : https.createServer(tls, answer))
        .on('connection', () => self.connections++)
        .listen(ports[port], address),
    );
    await Promise.all(servers.map((server) => once(server, 'listening')));
    self.stop = () => Promise.all(servers.map((server) => new Promise((done) => server.close(done))));
    onTestFinished(self.stop);
    return self;
  }
  const ask = (port, localAddress = insider) =>
    new Promise((resolve, reject) => {
      const options = { host: balancer, port: ports[port], localAddress, agent: false, rejectUnauthorized: false };
      ([80, 9000].includes(port) ? http : https)
        .get(options, async (response) => resolve((await response.toArray()).join('')))
        .on('error', reject);
    });
  /** Who answers, over enough clients to reach every backend. */
  async function servedBy(port) {
    const names = new Set();
    for (let client = 100; client < 124; client++) names.add(await ask(port, at(client)));
    return [...names].sort();
  }
  const expectServed = (port, names) => patiently(async () => expect(await servedBy(port)).toEqual(names));
  const statusOf = async (name) =>
    (await backendsOf({}, balancer, bind.server.signal, ports[9000]))
      .filter(({ machine }) => machine === name)
      .map(({ status }) => status);

  const first = await machine('bootstrap', bootstrap);
  const [master] = await Promise.all(masters.map((address, index) => machine(masterNames[index], address)));
  await machine('worker-119', worker);

  const generated = haproxyConfig({
    domain,
    address: balancer,
    controlPlane: masters,
    machineNetwork: '127.8.0.0/24',
    apiAllowedCidrs: ['127.9.0.0/24', '127.0.0.1/32'],
    // One name server that is down must not hide the other's "no such name".
    resolvers: [`127.0.0.1:${silent}`, bind.server.name],
  });
  const file = join(newFolder(), 'haproxy.cfg');
  writeFileSync(file, generated);
  expect((await execa('haproxy', ['-c', '-dW', '-f', file])).stderr).toBe('');
  // It then runs on ports that need no root, and ten times as fast. The added lines shorten HAProxy's own defaults.
  writeFileSync(
    file,
    generated
      .replace(/^resolvers .*/m, '$&\n  hold timeout 10s\n  hold refused 10s\n  hold other 10s')
      .replace(/(?<=(?:bind|server) .*:)(6443|22623|80|443|9000)\b/g, (port) => ports[port])
      .replace(/\b(inter|timeout resolve|timeout retry|hold \w+) (\d+)s/g, '$1 $200ms'),
  );
  const haproxy = execa('haproxy', ['-db', '-n', '200', '-f', file], { reject: false, killSignal: 'SIGKILL' });
  onTestFinished(() => void haproxy.kill());

  // While there are no workers, the control plane serves ingress.
  for (const port of [6443, 22623]) await expectServed(port, ['bootstrap', ...masterNames]);
  for (const port of [80, 443]) await expectServed(port, masterNames);

  // Who may connect.
  for (const port of [6443, 22623, 9000]) await expect(ask(port, outsider)).rejects.toThrow();
  await expect(ask(22623, administrator)).rejects.toThrow();
  expect(await ask(6443, administrator)).toMatch(/master|bootstrap/);
  expect(await ask(443, outsider)).toMatch(/master/);

  // An API server that listens and is not ready.
  master.ready = false;
  await expectServed(6443, ['bootstrap', 'master-1', 'master-2']);
  expect(await servedBy(22623)).toContain('master-0');
  master.ready = true;
  await expectServed(6443, ['bootstrap', ...masterNames]);

  // Bootstrap goes as `destroy bootstrap` takes it, the machine and then the record, while a client keeps asking.
  const answers = [];
  let asking = true;
  const client = (async () => {
    while (asking) answers.push(await ask(6443).catch((error) => error));
  })();
  await patiently(() => expect(answers).toContain('bootstrap'));
  await first.stop();
  await bind.update(`delete bootstrap.${domain}`);
  const dropped = expect.stringMatching(/^MAINT/);
  await patiently(async () => expect(await statusOf('bootstrap')).toEqual([dropped, dropped]));
  asking = false;
  await client;
  expect(answers.filter((answer) => typeof answer !== 'string')).toEqual([]);
  const newcomer = await machine('newcomer', bootstrap);

  // The last slot for a worker takes over ingress once it has a record.
  await bind.update(`add worker-119.${domain} 60 A ${worker}`);
  for (const port of [80, 443]) await expectServed(port, ['worker-119']);

  // With no DNS at all, for eight rounds of checks: longer than those defaults would keep an answer.
  await bind.stop();
  const checksBefore = master.connections;
  await patiently(() => expect(master.connections - checksBefore).toBeGreaterThan(4 * 8));
  expect(await statusOf('worker-119')).toEqual(['UP', 'UP']);
  for (const port of [80, 443]) expect(await servedBy(port)).toEqual(['worker-119']);
  for (const port of [6443, 22623]) expect(await servedBy(port)).toEqual(masterNames);
  expect(newcomer.connections).toBe(0);
});
