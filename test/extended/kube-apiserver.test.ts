import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { Agent, fetch } from 'undici';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import which from 'which';
import { admitNodes } from '../../src/openshift/csr-approval.js';
import { connectKube } from '../../src/openshift/kube.js';
import { bootstrapProgress, waitForBootstrap, waitForInstall } from '../../src/openshift/waits.js';
import { clientSpec, servingSpec } from '../openshift/csr-fixtures.ts';
import { base64, conditions, identity, kubeconfigFor, paceOf } from '../openshift/kube-fixtures.ts';

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

const [etcdPort, peerPort, apiPort] = await freePorts(3);
const [serving, admin, ingress] = ['localhost', 'admin', 'ingress'].map(identity);
const folder = mkdtempSync(join(tmpdir(), 'kube-apiserver-'));
const url = `https://localhost:${apiPort}`;
const kube = connectKube(kubeconfigFor(url, serving.cert, admin), {});
const dispatcher = new Agent({ connect: { ca: serving.cert, ...admin } });
const programs = [];
const failure = (exitCode, message) => ({ exitCode, message: expect.stringMatching(message) });
const patiently = (action) => vi.waitFor(action, { timeout: 90_000, interval: 200 });

function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

function start(program, flags) {
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  programs.push(execa(which.sync(program), args, { reject: false, stdio: 'ignore', extendEnv: false, env: {} }));
}

async function send(method, path, object, headers = {}) {
  const response = await fetch(`${url}${path}`, {
    dispatcher,
    method,
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify(object),
  });
  const body = await response.text();
  expect(response.ok, body).toBe(true);
  return JSON.parse(body);
}

/** Server-side apply, which creates the object or replaces its fields. */
function apply(path, apiVersion, kind, fields = {}) {
  const object = { apiVersion, kind, metadata: { name: path.split('/').at(-1) }, ...fields };
  return send('PATCH', `${path}?fieldManager=test&force=true`, object, {
    'content-type': 'application/apply-patch+yaml',
  });
}

/** Defines a kind and returns a function that sets the status of one of its objects. */
async function define(group, kind, namespace = '') {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  await apply(
    `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${plural}.${group}`,
    'apiextensions.k8s.io/v1',
    'CustomResourceDefinition',
    {
      spec: { group, scope: namespace ? 'Namespaced' : 'Cluster', names: { plural, kind }, versions },
    },
  );
  const collection = `/apis/${group}/v1/${namespace && `namespaces/${namespace}/`}${plural}`;
  return (name, status) => patiently(() => apply(`${collection}/${name}`, `${group}/v1`, kind, { status }));
}

const namespace = (name) => apply(`/api/v1/namespaces/${name}`, 'v1', 'Namespace');
const configMap = (space, name, data) =>
  apply(`/api/v1/namespaces/${space}/configmaps/${name}`, 'v1', 'ConfigMap', { data });

beforeAll(async () => {
  await expect(waitForBootstrap(kube, paceOf(0))).rejects.toMatchObject(failure(5, /Kubernetes API.*ECONNREFUSED/s));
  const [clients, peers] = [etcdPort, peerPort].map((port) => `http://127.0.0.1:${port}`);
  start('etcd', {
    'data-dir': join(folder, 'etcd'),
    'listen-client-urls': clients,
    'advertise-client-urls': clients,
    'listen-peer-urls': peers,
    'initial-advertise-peer-urls': peers,
    'initial-cluster': `default=${peers}`,
  });
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const accountKey = file('accounts.key', privateKey.export({ type: 'pkcs1', format: 'pem' }));
  start('kube-apiserver', {
    'etcd-servers': clients,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'secure-port': apiPort,
    'endpoint-reconciler-type': 'none',
    'anonymous-auth': false,
    'client-ca-file': file('admin.crt', admin.cert),
    'tls-cert-file': file('serving.crt', serving.cert),
    'tls-private-key-file': file('serving.key', serving.key),
    'service-account-issuer': url,
    'service-account-key-file': accountKey,
    'service-account-signing-key-file': accountKey,
    'service-cluster-ip-range': '172.30.0.0/24',
  });
  await patiently(async () => expect(await (await fetch(`${url}/readyz`, { dispatcher })).text()).toBe('ok'));
  await namespace('kube-system');
});

afterAll(async () => {
  for (const program of programs) program.kill('SIGKILL');
  await Promise.all([...programs, kube.close(), dispatcher.destroy()]);
  rmSync(folder, { recursive: true });
});

test('each step of bootstrap-complete holds the wait back', async () => {
  const heldBy = (message) => expect(waitForBootstrap(kube, paceOf(0))).rejects.toMatchObject(failure(5, message));
  await heldBy(/kube-system\/bootstrap/);
  await configMap('kube-system', 'bootstrap', { status: 'progressing' });
  await heldBy(/kube-system\/bootstrap/);
  await configMap('kube-system', 'bootstrap', { status: 'complete' });
  await heldBy(/etcd to remove/);
  const setEtcd = await define('operator.openshift.io', 'Etcd');
  await setEtcd('cluster', conditions({ EtcdBootstrapMemberRemoved: 'False' }));
  await heldBy(/etcd to remove/);

  const waiting = waitForBootstrap(kube, paceOf(undefined));
  await setEtcd('cluster', conditions({ EtcdBootstrapMemberRemoved: 'True' }));
  await waiting;
  expect(await bootstrapProgress(kube)).toBe('complete');
});

test('each step of install-complete holds the wait back', async () => {
  const save = vi.fn(async () => {});
  const install = () => waitForInstall(kube, paceOf(0), save);
  const heldBy = (exitCode, message) => expect(install()).rejects.toMatchObject(failure(exitCode, message));
  await heldBy(6, /no ClusterVersion/);
  const setVersion = await define('config.openshift.io', 'ClusterVersion');
  const setOperator = await define('config.openshift.io', 'ClusterOperator');
  await setOperator('dns', conditions({ Degraded: 'True' }, { message: 'no pods' }));
  const done = { Available: 'True', Failing: 'False', Progressing: 'False' };
  for (const [type, status] of Object.entries({ Available: 'False', Failing: 'True', Progressing: 'True' })) {
    await setVersion('version', conditions({ ...done, [type]: status }));
    await heldBy(6, new RegExp(`${type}=${status}.*dns: Degraded=True: no pods`, 's'));
  }
  await setVersion('version', conditions(done));
  await heldBy(6, /default-ingress-cert/);
  expect(save).not.toHaveBeenCalled();

  await namespace('openshift-config-managed');
  await configMap('openshift-config-managed', 'default-ingress-cert', { 'ca-bundle.crt': ingress.cert });
  await heldBy(7, /stop progressing: dns/);
  expect(save).toHaveBeenCalledOnce();
  await setOperator('dns', conditions({ Progressing: 'True' }));
  await heldBy(7, /stop progressing: dns/);
  await setOperator('dns', conditions({ Progressing: 'False' }, { lastTransitionTime: new Date().toISOString() }));
  await heldBy(7, /stop progressing: dns/);
  await setOperator('dns', conditions({ Progressing: 'False' }));
  expect(await install()).toEqual({});

  await namespace('openshift-console');
  const setRoute = await define('route.openshift.io', 'Route', 'openshift-console');
  await setRoute('console', { ingress: [{ host: 'console.example.com', ...conditions({ Admitted: 'False' }) }] });
  expect(await install()).toEqual({});
  await setRoute('console', { ingress: [{ host: 'console.example.com', ...conditions({ Admitted: 'True' }) }] });
  expect(await install()).toEqual({ consoleUrl: 'https://console.example.com' });
});

test('only the requests of expected nodes are approved, until each is Ready and serves', async () => {
  const csrs = '/apis/certificates.k8s.io/v1/certificatesigningrequests';
  const kind = ['certificates.k8s.io/v1', 'CertificateSigningRequest'];
  const worker = { name: 'worker-0.lab.example.org', address: '192.0.2.20', required: true };
  const master = { name: 'master-0.lab.example.org', address: '192.0.2.12', required: false };

  /** The server fills in who is asking. */
  async function ask(name, asked) {
    const { username, groups, ...spec } = await asked;
    const group = username.startsWith('system:node:') ? { 'impersonate-group': groups[0] } : {};
    await send('POST', csrs, { metadata: { name }, spec }, { 'impersonate-user': username, ...group });
  }
  const merge = (path, fields) => send('PATCH', path, fields, { 'content-type': 'application/merge-patch+json' });
  const sign = (name) => merge(`${csrs}/${name}/status`, { status: { certificate: base64(ingress.cert) } });
  const register = ({ name }) => apply(`/api/v1/nodes/${name}`, 'v1', 'Node');
  const approved = async () =>
    (await send('GET', csrs)).items.filter(({ status }) => status.conditions).map(({ metadata }) => metadata.name);
  const say = vi.fn();
  const admit = (timeoutMs, client = kube) => admitNodes(client, [worker, master], paceOf(timeoutMs), say);
  const heldBy = (message, client) => expect(admit(0, client)).rejects.toMatchObject(failure(6, message));

  await heldBy(/1 of 2 nodes.*worker-0\S+ has not joined \(no request from 192.0.2.20/s);
  await ask('client', clientSpec(worker));
  await ask('stranger', clientSpec({ name: 'worker-9.lab.example.org' }));
  const overtaken = {
    ...kube,
    async put(...args) {
      await apply(`${csrs}/client`, ...kind, { metadata: { name: 'client', labels: { seen: 'yes' } } });
      return kube.put(...args);
    },
  };
  await heldBy(/client could not be approved: PUT .*HTTP 409/, overtaken);
  await heldBy(/client is approved, and not signed yet/);
  expect(await approved()).toEqual(['client']);

  await sign('client');
  await Promise.all([worker, master].map(register));
  await ask('again', clientSpec(worker));
  await ask('foreign', servingSpec({ ...worker, address: master.address }));
  await ask('master', servingSpec(master));
  await heldBy(/worker-0\S+ has no serving certificate \(foreign is left pending: it names "192.0.2.12"/);
  await ask('serving', servingSpec(worker));
  await heldBy(/serving is approved, and not signed yet/);
  await Promise.all(['master', 'serving'].map(sign));
  await heldBy(/1 of 2 nodes.*worker-0\S+ is not Ready/s);

  say.mockClear();
  const looks = { ...kube, get: vi.fn(kube.get) };
  const waiting = admit(undefined, looks);
  await patiently(() => expect(looks.get.mock.calls.length).toBeGreaterThan(4));
  await merge(`/api/v1/nodes/${worker.name}/status`, { status: conditions({ Ready: 'True' }) });
  await waiting;
  expect(await approved()).toEqual(['client', 'master', 'serving']);
  expect(say.mock.calls).toEqual([
    ['warn', expect.stringMatching(/again .*already joined/)],
    ['warn', expect.stringMatching(/foreign .*has only/)],
    ['warn', expect.stringMatching(/stranger .*worker-9.*not an expected node/)],
  ]);
});
