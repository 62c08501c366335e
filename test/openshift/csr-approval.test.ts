import * as fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { admitNodes } from '../../src/openshift/csr-approval.js';
import { judge } from '../../src/openshift/csr-rules.js';
import { clientSpec, namesOf, servingSpec } from './csr-fixtures.ts';
import { base64, conditions, paceOf } from './kube-fixtures.ts';

const worker = { name: 'worker-0.lab.example.org', address: '192.0.2.20', required: true };
const master = { name: 'master-0.lab.example.org', address: '192.0.2.12', required: false };
const expected = [worker, master];

describe('a request', () => {
  const verdict = (spec, joined = []) => judge({ metadata: { name: 'csr' }, spec }, expected, new Set(joined));
  const rsa = (purpose) => ({ usages: ['key encipherment', purpose, 'digital signature'] });

  test("is approved if it is a kubelet's own", async () => {
    const specs = [
      clientSpec(worker),
      clientSpec(worker, rsa('client auth')),
      servingSpec(worker),
      servingSpec(worker, rsa('server auth')),
    ];
    for (const spec of specs) expect(verdict(await spec)).toEqual({ node: worker.name });
  });

  test('for a client certificate is left once the node exists', async () => {
    expect(verdict(await clientSpec(worker), [worker.name]).refusal).toMatch(/already joined/);
  });

  const cn = `CN=system:node:${worker.name}`;
  test.each([
    [clientSpec, { signerName: 'kubernetes.io/kube-apiserver-client' }, /not for a kubelet/],
    [clientSpec, { username: 'system:serviceaccount:default:node-bootstrapper' }, /node-bootstrapper/],
    [clientSpec, { groups: ['system:authenticated'] }, /node-bootstrapper/],
    [clientSpec, { usages: ['digital signature', 'client auth', 'server auth'] }, /usages/],
    [clientSpec, { altNames: namesOf(worker) }, /no alternative names/],
    [clientSpec, { subject: 'O=system:nodes, CN=system:node:worker-0' }, /not an expected node/],
    [clientSpec, { subject: `O=system:nodes, ${cn}, CN=admin` }, /not an expected node/],
    [clientSpec, { subject: `O=system:nodes, O=system:masters, ${cn}` }, /organization/],
    [clientSpec, { subject: cn }, /organization/],
    [clientSpec, { request: base64('no PEM') }, /cannot be read/],
    [servingSpec, { username: `system:node:${master.name}` }, /not come from that node/],
    [servingSpec, { groups: ['system:authenticated'] }, /not come from that node/],
    [servingSpec, { usages: ['digital signature', 'client auth'] }, /usages/],
    [servingSpec, { altNames: [] }, /names no host/],
  ])('is left (%#)', async (spec, changes, reason) => {
    expect(verdict(await spec(worker, changes)).refusal).toMatch(reason);
  });

  test("for a serving certificate may hold only the node's own names", async () => {
    const own = namesOf(worker);
    const others = [
      ...namesOf(master),
      { type: 'dns', value: worker.address },
      { type: 'email', value: worker.name },
      { type: 'url', value: `https://${worker.name}` },
    ];
    await fc.assert(
      fc.property(fc.shuffledSubarray([...own, ...others], { minLength: 1, maxLength: 3 }), async (altNames) => {
        const { refusal } = verdict(await servingSpec(worker, { altNames }));
        expect(refusal === undefined).toBe(altNames.every((name) => own.includes(name)));
      }),
      { seed: 1, numRuns: 30, examples: [[own]] },
    );
  });
});

describe('the wait', () => {
  const nodeOf = ({ name }, ageMinutes) => ({
    metadata: { name, creationTimestamp: new Date(Date.now() - ageMinutes * 60_000).toISOString() },
    status: conditions({ Ready: 'True' }),
  });
  const kubeWith = (nodes, csrs = []) => ({
    server: 'https://api',
    get: vi.fn(async (path, schema) => schema.parse({ items: path.endsWith('/nodes') ? nodes : csrs })),
    put: vi.fn(async (_path, { metadata, status }) => {
      const csr = csrs.find((candidate) => candidate.metadata.name === metadata.name);
      return Object.assign(csr, { status: { ...status, certificate: 'signed' } });
    }),
  });
  const admit = (kube, timeoutMs) => admitNodes(kube, expected, paceOf(timeoutMs), () => {});

  test('does not miss the requests that Kubernetes has cleaned up, nor a replaced master', async () => {
    await admit(kubeWith([nodeOf(worker, 61)]), 0);
    await expect(admit(kubeWith([nodeOf(worker, 61), nodeOf(master, 1)]), 0)).rejects.toThrow(
      /1 of 2 nodes.*\n {2}- master-0\S+ has no serving certificate \(it has not asked/,
    );
  });

  test('outlasts an outage and a failed approval, and serves a node that has waited for hours', async () => {
    const kube = kubeWith([nodeOf(worker, 600)], [{ metadata: { name: 'late' }, spec: await servingSpec(worker) }]);
    kube.put.mockRejectedValueOnce(new Error('HTTP 403'));
    await expect(admit(kube, 0)).rejects.toThrow('late could not be approved: HTTP 403');
    kube.get.mockRejectedValueOnce(new Error('ECONNREFUSED'));
    kube.put.mockRejectedValueOnce(new Error('HTTP 503'));
    await admit(kube, undefined);
    expect(kube.put).toHaveBeenCalledTimes(3);
  });
});
