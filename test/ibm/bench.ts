import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { survey } from '../../src/engine/survey.js';
import { type SweepOptions, sweep } from '../../src/engine/sweep.js';
import { connectIbm } from '../../src/ibm/cloud.js';
import { powerVsKinds, type Scope } from '../../src/ibm/kinds/index.js';
import { Account } from '../../src/sandbox/account/account.js';
import { startCloud } from '../../src/sandbox/cloud/server.js';

export const zone = 'dal10';
export const vpcRegion = 'us-south';
export const baseDomain = 'example.com';

/** So fast that every operation is over by the next request. */
const instant = 1e9;

export type Bench = Awaited<ReturnType<typeof openBench>>;

/** A sandbox account with a DNS zone and the resource groups `main` and `other`, closed after the test. */
export async function openBench() {
  const dir = mkdtempSync(join(tmpdir(), 'installer-ibm-'));
  const account = Account.open(dir, { speed: instant });
  for (const resourceGroup of ['main', 'other']) {
    account.seed({ resourceGroup, baseDomain, publish: 'External', zone, vpcRegion });
  }
  const server = await startCloud(account);
  onTestFinished(async () => {
    await server.close();
    account.close();
    rmSync(dir, { recursive: true });
  });

  const { endpoints } = server;
  const interval = (ms: number) => ms / Math.min(account.speed, 10_000);
  const connect = (signal = new AbortController().signal, apiKey = account.apiKey) =>
    connectIbm({ apiKey, endpoints, signal, interval: (ms) => ms / 10_000 });
  const login = await fetch(`${endpoints.IBMCLOUD_IAM_API_ENDPOINT}/identity/token`, {
    method: 'POST',
    body: new URLSearchParams({ grant_type: 'urn:ibm:params:oauth:grant-type:apikey', apikey: account.apiKey }),
  });
  const { access_token: token } = await login.json();

  /** Calls a service without the product's clients. */
  const service =
    (url: string, query = '', headers = {}) =>
    async (path: string, body?: unknown, method = body ? 'POST' : 'GET') => {
      const reply = await fetch(url + path + query, {
        method,
        headers: { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json', ...headers },
        body: typeof body === 'string' ? body : JSON.stringify(body),
      });
      const text = await reply.text();
      if (!reply.ok) throw new Error(`${method} ${path}: ${reply.status} ${text}`);
      // The account's clock counts whole milliseconds.
      for (const answered = Date.now(); method !== 'GET' && Date.now() <= answered + 1;) await sleep(1);
      return text ? JSON.parse(text) : undefined;
    };

  const idOf = (kind: string, name: string) =>
    account.inventory().find((item) => item.kind === kind && item.name === name)?.id ?? '';
  const [zoneId = '', ...crn] = idOf('ibm_cis_domain', baseDomain).split(':');
  const dns = { instanceCrn: crn.join(':'), zoneId };
  const cloud = connect();

  return {
    account,
    endpoints,
    cloud,
    connect,
    dns,
    idOf,
    groups: { main: idOf('ibm_resource_group', 'main'), other: idOf('ibm_resource_group', 'other') },
    api: {
      iam: service(endpoints.IBMCLOUD_IAM_API_ENDPOINT),
      controller: service(endpoints.IBMCLOUD_RESOURCE_CONTROLLER_API_ENDPOINT),
      tags: service(endpoints.IBMCLOUD_GT_API_ENDPOINT),
      vpc: service(endpoints.IBMCLOUD_IS_NG_API_ENDPOINT, '?version=2026-03-24&generation=2'),
      transit: service(endpoints.IBMCLOUD_TG_API_ENDPOINT, '?version=2026-03-24'),
      records: service(
        `${endpoints.IBMCLOUD_CIS_API_ENDPOINT}/v1/${encodeURIComponent(dns.instanceCrn)}/zones/${zoneId}/dns_records`,
      ),
      power: (workspaceCrn: string) => service(endpoints.IBMCLOUD_PI_API_ENDPOINT, '', { CRN: workspaceCrn }),
      storage: (instance: string) =>
        service(endpoints.IBMCLOUD_COS_ENDPOINT, '', { 'ibm-service-instance-id': instance }),
    },
    faults(faults: object) {
      writeFileSync(join(dir, 'faults.json'), JSON.stringify(faults));
    },
    inventory: () => account.inventory(),
    calls: () => Object.values(account.requests).reduce((sum, count) => sum + count, 0),
    survey: (scope: Scope, stages?: string[]) => survey(powerVsKinds(cloud, scope), { stages }),
    sweep(scope: Scope, options: Partial<SweepOptions> = {}, signal = new AbortController().signal) {
      const pace = { signal, interval, waitingFor() {}, timeoutMs: 30_000 };
      return sweep(powerVsKinds(connect(signal), scope), { pace, onDeleted() {}, ...options });
    },
  };
}

export const names = (resources: { name: string }[]) => resources.map(({ name }) => name).sort();
