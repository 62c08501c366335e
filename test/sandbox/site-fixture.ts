import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Account } from '../../src/sandbox/account/account.js';
import { startProxy } from '../../src/sandbox/proxy.js';
import type { ExistingSite } from '../../src/sandbox/vsphere/existing.js';
import { seedSite } from '../../src/sandbox/vsphere/seed.js';
import { startSite } from '../../src/sandbox/vsphere/site.js';
import { findByPath } from '../../src/sandbox/vsphere/tree.js';

export const usualSite = {
  vcenter: { host: 'vcenter.example.test', port: 443, user: 'installer@vsphere.local', password: 'p<a>ss&"word' },
  failureDomains: [{ datacenter: 'DC', computeCluster: 'Cluster', datastore: 'Store', template: 'rhcos' }],
  domain: 'demo.example.test',
  machineNetwork: '192.0.2.0/24',
  gateway: '192.0.2.1',
  nameservers: ['192.0.2.53'],
  dns: { host: '192.0.2.53', port: 53, zone: 'example.test', keyName: 'installer', keyAlgorithm: 'hmac-sha256' },
  phpipam: { url: 'https://ipam.example.test', app: 'installer', subnetId: 7 },
} satisfies ExistingSite;

export type SiteFixture = Awaited<ReturnType<typeof openSite>>;

/**
 * vCenter, DNS and phpIPAM in this process, behind the proxy. Add strangers' objects to `tables` with the
 * functions in src/sandbox/vsphere/{builders,tags}.ts, dns/zones.ts and phpipam/addresses.ts.
 */
export async function openSite(changes: Partial<ExistingSite> = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'site-'));
  const account = Account.open(dir, { speed: 10_000 });
  seedSite(account.tables, { ...usualSite, ...changes });
  const [site, proxy] = await Promise.all([startSite(account, dir), startProxy()]);
  proxy.add(site.route);
  const access = site.access();
  return {
    ...access,
    account,
    proxy,
    tables: account.tables,
    env: { ...access.env, HTTPS_PROXY: proxy.url, SSL_CERT_FILE: access.caFile } as Record<string, string>,
    dnsPort: Object.values(access.dnsPorts)[0] ?? 0,
    /** The ID of the object at an inventory path. */
    idAt: (path: string) => findByPath(account.tables, path)?.id ?? '',
    faults(faults: object) {
      writeFileSync(join(dir, 'faults.json'), JSON.stringify(faults));
      account.refresh();
    },
    async close() {
      site.close();
      await proxy.close();
      account.close();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
