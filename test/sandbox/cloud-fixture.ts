import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { IamAuthenticator } from 'ibm-cloud-sdk-core';
import { expect, onTestFinished, vi } from 'vitest';
import { Account } from '../../src/sandbox/account/account.js';
import { startCloud } from '../../src/sandbox/cloud/server.js';

export const existing = {
  resourceGroup: 'team',
  baseDomain: 'example.com',
  publish: 'External',
  zone: 'dal10',
  vpcRegion: 'us-south',
};
export const plans = { power: 'f165dd34-3a40-423b-9d95-e90a23f724dd', cos: '744bfc56-d12c-4866-88d5-dac9139e0e5d' };

export function temporaryDir() {
  const dir = mkdtempSync(join(tmpdir(), 'cloud-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** A cloud whose operations end by the next request, unless `hold` keeps them pending. */
export async function openCloud(seed = {}) {
  const dir = temporaryDir();
  const account = Account.open(dir, { speed: Number.POSITIVE_INFINITY });
  account.seed({ ...existing, ...seed });
  const { endpoints, close } = await startCloud(account);
  onTestFinished(async () => {
    vi.useRealTimers();
    await close();
    account.close();
  });
  const authenticator = (apikey = account.apiKey) =>
    new IamAuthenticator({ apikey, url: endpoints.IBMCLOUD_IAM_API_ENDPOINT });

  async function login(apikey = account.apiKey) {
    const token = await authenticator(apikey).tokenManager.getToken();
    const client =
      (service, { version = false, prefix = '', extra = {} } = {}) =>
      async (method, path, body?) => {
        const url = new URL(endpoints[`IBMCLOUD_${service}_ENDPOINT`] + prefix + path);
        if (version) url.searchParams.set('version', '2026-04-01');
        const response = await fetch(url, {
          method,
          headers: { authorization: `Bearer ${token}`, ...extra },
          body: JSON.stringify(body),
        });
        const text = await response.text();
        return {
          status: response.status,
          headers: response.headers,
          text,
          body: /^[[{]/.test(text) ? JSON.parse(text) : undefined,
        };
      };
    return {
      client,
      iam: client('IAM_API'),
      controller: client('RESOURCE_CONTROLLER_API'),
      vpc: client('IS_NG_API', { version: true }),
      transit: client('TG_API', { version: true }),
      power: ({ guid, crn }) => client('PI_API', { prefix: `/pcloud/v1/cloud-instances/${guid}`, extra: { crn } }),
    };
  }

  const owner = await login();
  const group = account.tables.resourceGroups.find({ name: 'team' }).id;
  const faults = (content) => writeFileSync(join(dir, 'faults.json'), JSON.stringify(content));
  return {
    ...owner,
    account,
    endpoints,
    group,
    login,
    faults,
    hold: (...operations) => faults({ latencies: operations.map((operation) => ({ operation, seconds: 'never' })) }),
    sdk: (service) => ({ authenticator: authenticator(), serviceUrl: endpoints[`IBMCLOUD_${service}_ENDPOINT`] }),
    instance: (plan, name = plan) =>
      ok(
        owner.controller('POST', '/v2/resource_instances', {
          name,
          target: plan === 'power' ? 'dal10' : 'global',
          resource_group: group,
          resource_plan_id: plans[plan],
        }),
      ),
  };
}

/** The body of a reply that must be a success. */
export async function ok(pending) {
  const reply = await pending;
  expect(reply.status, reply.text).toBeLessThan(300);
  return reply.body;
}

export async function refused(pending, status, cause) {
  const reply = await pending;
  expect(reply.status, reply.text).toBe(status);
  expect(reply.text).toContain(cause);
}
