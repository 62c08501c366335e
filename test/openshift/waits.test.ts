import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { afterAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { connectKube } from '../../src/openshift/kube.js';
import { bootstrapProgress, waitForBootstrap, waitForInstall } from '../../src/openshift/waits.js';
import { base64, conditions, identity, kubeconfigFor, paceOf } from './kube-fixtures.ts';

const paths = {
  api: '/version',
  bootstrap: '/api/v1/namespaces/kube-system/configmaps/bootstrap',
  etcd: '/apis/operator.openshift.io/v1/etcds/cluster',
  version: '/apis/config.openshift.io/v1/clusterversions/version',
  ingress: '/api/v1/namespaces/openshift-config-managed/configmaps/default-ingress-cert',
  operators: '/apis/config.openshift.io/v1/clusteroperators',
  route: '/apis/route.openshift.io/v1/namespaces/openshift-console/routes/console',
};
const [serving, admin, ingress] = ['localhost', 'admin', 'ingress'].map(identity);
const operator = (status) => ({ items: [{ metadata: { name: 'dns' }, status }] });
const route = (Admitted) => ({ status: { ingress: [{ host: 'console.example.com', ...conditions({ Admitted }) }] } });
const version = (changes) => ({
  status: conditions({ Available: 'True', Failing: 'False', Progressing: 'False', ...changes }),
});

/** By name in `paths`: a body, an HTTP status, or a function that takes over the request. */
let answers = {};
beforeEach(() => {
  answers = {
    api: { gitVersion: 'v1.30.0' },
    bootstrap: { data: { status: 'complete' } },
    etcd: { status: conditions({ EtcdBootstrapMemberRemoved: 'True' }) },
    version: version({}),
    ingress: { data: { 'ca-bundle.crt': ingress.cert } },
    operators: operator(conditions({ Progressing: 'False' })),
    route: route('True'),
  };
});

const server = createServer({ ...serving, ca: admin.cert, requestCert: true }, (request, response) => {
  const answer = answers[Object.keys(paths).find((name) => paths[name] === request.url)] ?? 404;
  if (typeof answer === 'function') answer(request);
  else response.writeHead(typeof answer === 'number' ? answer : 200).end(JSON.stringify(answer));
});
await once(server.listen(0, '127.0.0.1'), 'listening');
afterAll(() => void server.close());
const { port } = server.address();
const kubeconfig = kubeconfigFor(`https://localhost:${port}`, serving.cert, admin);

function kube(text = kubeconfig, env = {}) {
  const client = connectKube(text, env);
  onTestFinished(() => client.close());
  return client;
}
const install = (pace) => waitForInstall(kube(), pace, async () => {});
const failure = (exitCode, message) => ({ exitCode, message: expect.stringMatching(message) });

test.each([
  [{ api: 503 }, /Kubernetes API at https.*GET \/version: HTTP 503/s],
  [{ bootstrap: 404 }, /kube-system\/bootstrap/],
  [{ bootstrap: { data: { status: 'progressing' } } }, /kube-system\/bootstrap/],
  [{ etcd: {} }, /etcd to remove/],
  [{ etcd: { status: conditions({ EtcdBootstrapMemberRemoved: 'False' }) } }, /etcd to remove/],
])('bootstrap is held back by %j', async (changes, message) => {
  Object.assign(answers, changes);
  expect(await bootstrapProgress(kube())).toEqual({ what: expect.stringMatching(message) });
  await expect(waitForBootstrap(kube(), paceOf(0))).rejects.toMatchObject(failure(5, message));
});

test('a platform has its own limit for the report of bootstrap', async () => {
  answers.bootstrap = 404;
  await expect(waitForBootstrap(kube(), paceOf(undefined), 1)).rejects.toMatchObject(
    failure(5, /after 1ms.*ConfigMap/),
  );
});

test.each(['EtcdBootstrapMemberRemoved', 'EtcdBoostrapMemberRemoved'])('bootstrap completes on %s', async (type) => {
  answers.etcd = { status: conditions({ [type]: 'True' }) };
  expect(await bootstrapProgress(kube())).toBe('complete');
});

test('errors and dropped connections are retried', async () => {
  const next = [500, (request) => request.socket.destroy(), 'not an object', answers.etcd];
  answers.etcd = 401;
  await waitForBootstrap(
    kube(),
    paceOf(undefined, () => Object.assign(answers, { etcd: next.shift() })),
  );
  expect(next).toEqual([]);
});

test.each([
  [{ version: 404 }, 6, /no ClusterVersion/],
  [{ version: version({ Available: 'False' }) }, 6, /Available=False/],
  [{ version: version({ Failing: 'True' }) }, 6, /Failing=True/],
  [{ version: version({ Progressing: 'True' }) }, 6, /Progressing=True/],
  [{ version: { status: conditions({ Available: 'True', Progressing: 'False' }) } }, 6, /Failing is not reported/],
  [{ ingress: 404 }, 6, /default-ingress-cert/],
  [{ operators: { items: [] } }, 7, /operators to appear/],
  [{ operators: operator(undefined) }, 7, /stop progressing: dns/],
  [{ operators: operator(conditions({ Progressing: 'True' })) }, 7, /stop progressing: dns/],
  [
    { operators: operator(conditions({ Degraded: 'True' }, { message: 'no\npods' })) },
    7,
    /dns: Degraded=True: no pods/,
  ],
])('the install is held back (%#)', async (changes, exitCode, message) => {
  Object.assign(answers, changes);
  await expect(install(paceOf(0))).rejects.toMatchObject(failure(exitCode, message));
});

test('an operator must rest for more than 30 seconds', async () => {
  const now = Date.now();
  const clock = vi.spyOn(Date, 'now').mockReturnValue(now + 30_000);
  onTestFinished(() => clock.mockRestore());
  answers.operators = operator(
    conditions({ Progressing: 'False' }, { lastTransitionTime: new Date(now).toISOString() }),
  );
  await expect(install(paceOf(0))).rejects.toMatchObject({ exitCode: 7 });
  clock.mockReturnValue(now + 31_000);
  expect(await install(paceOf(0))).toEqual({ consoleUrl: 'https://console.example.com' });
});

test('the ingress CA is added once, and the result still connects', async () => {
  const saved = [];
  const save = async (text) => void saved.push(text);
  await waitForInstall(kube(), paceOf(0), save);
  await waitForInstall(kube(saved[0]), paceOf(0), save);
  expect(saved).toHaveLength(1);
  expect(parse(saved[0]).clusters[0].cluster['certificate-authority-data']).toBe(base64(ingress.cert + serving.cert));
});

test.each([404, 500, route('False')])('a console route of %j gives no URL', async (answer) => {
  answers.route = answer;
  expect(await install(paceOf(0))).toEqual({});
});

test('an interrupt ends a request that has no answer', async () => {
  const interrupt = new AbortController();
  answers.route = () => interrupt.abort(new Error('interrupted'));
  await expect(install(paceOf(undefined, undefined, interrupt.signal))).rejects.toThrow('interrupted');
});

test('a request that has no answer times out', async () => {
  const limit = new AbortController();
  const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValue(limit.signal);
  onTestFinished(() => timeout.mockRestore());
  answers.api = () => limit.abort();
  expect(await bootstrapProgress(kube())).toEqual({ what: expect.stringContaining('no answer in 10s') });
});

test('a server that the kubeconfig does not trust is not believed', async () => {
  const other = kubeconfigFor(`https://localhost:${port}`, ingress.cert, admin);
  expect(await bootstrapProgress(kube(other))).toEqual({ what: expect.stringMatching(/self.signed certificate/) });
});

test('the admin certificate is still used after oc login', async () => {
  const config = parse(kubeconfig);
  config.users.push({ name: 'kubeadmin', user: { token: 'expired' } });
  config.contexts.push({ name: 'login', context: { cluster: 'demo', user: 'kubeadmin' } });
  expect(await bootstrapProgress(kube(stringify({ ...config, 'current-context': 'login' })))).toBe('complete');
});

test.each(['users: "MARKER', 'users: MARKER', ''])('the broken kubeconfig %j is refused unquoted', (text) => {
  expect(() => connectKube(text, {})).toThrow(/^The kubeconfig cannot be used(?!.*MARKER)/s);
});

test('the proxy comes from the given environment only', async () => {
  const tunnels = [];
  const proxy = createHttpServer().on('connect', (request, socket) => {
    tunnels.push(request.url);
    const upstream = connect(port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    socket
      .on('error', () => {})
      .pipe(upstream.on('error', () => {}))
      .pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  onTestFinished(() => void vi.unstubAllEnvs());
  const HTTPS_PROXY = `127.0.0.1:${proxy.address().port}`;
  vi.stubEnv('https_proxy', `http://${HTTPS_PROXY}`);
  vi.stubEnv('no_proxy', '');
  for (const env of [{}, { HTTPS_PROXY, NO_PROXY: 'localhost' }])
    expect(await bootstrapProgress(kube(kubeconfig, env))).toBe('complete');
  expect(tunnels).toEqual([]);
  vi.stubEnv('no_proxy', '*');
  expect(await bootstrapProgress(kube(kubeconfig, { HTTPS_PROXY }))).toBe('complete');
  expect(tunnels).toContain(`localhost:${port}`);
});
