import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Account } from '../account/account.js';
import { startCloud } from '../cloud/server.js';
import { startClusters } from '../cluster/server.js';
import { createProvider, reattachEnvironment } from '../provider/server.js';
import type { Calls } from './channel.js';
import { OnDemandSite } from './on-demand-site.js';

export interface Services {
  calls: Omit<Calls, 'stop'>;
  /** Whether a Terraform is attached, which may outlive the client that started it. */
  hasTerraform(): boolean;
  /** Saves the account. */
  close(): Promise<void>;
}

/** Starts the cloud, the clusters and the providers over the directory's account. */
export async function startServices(dir: string, speed: number, scratch: string): Promise<Services> {
  const [binDir, cacheDir] = [join(scratch, 'bin'), join(scratch, 'cache')];
  for (const folder of [binDir, cacheDir]) mkdirSync(folder, { recursive: true });
  writeShim(join(binDir, 'openshift-install'), new URL('../openshift-install/main.js', import.meta.url));

  const account = Account.open(dir, { speed });
  const { apiKey } = account;
  const cloud = await startCloud(account);
  const { endpoints } = cloud;
  const clusters = await startClusters(account, endpoints);

  const site = new OnDemandSite(account, scratch);
  clusters.addRoute(site.route);

  const surroundings = {
    get env() {
      const { env, caFile } = site.access ?? {};
      return {
        ...endpoints,
        IC_API_KEY: apiKey,
        ...(env && { ...env, SSL_CERT_FILE: caFile, HTTPS_PROXY: clusters.proxyUrl }),
      };
    },
    speed: () => account.speed,
    dnsPort: (server: string) => site.access?.dnsPorts[server],
  };
  let attached = 0;
  async function listen(name: Parameters<typeof createProvider>[1]): Promise<string> {
    const path = join(scratch, `${name}.sock`);
    const provider = createProvider(surroundings, name).on('connection', (socket) => {
      attached++;
      socket.on('close', () => attached--);
    });
    rmSync(path, { force: true });
    await once(provider.listen(path), 'listening');
    return path;
  }
  const [ibm, vsphere, dns] = await Promise.all([listen('ibm'), listen('vsphere'), listen('dns')]);

  const access = { pid: process.pid, apiKey, endpoints, proxyUrl: clusters.proxyUrl, binDir, cacheDir };
  return {
    calls: {
      async attach({ speed, existing, existingSite }) {
        if (speed !== undefined) account.speed = speed;
        if (existing) account.seed(existing);
        await site.prepare(existingSite);
        const terraformEnv = reattachEnvironment({ ibm, ...(site.access && { vsphere, dns }) });
        return { ...access, speed: account.speed, terraformEnv, site: site.access };
      },
      inventory: () => account.inventory(),
      requestCounts: () => account.requests,
    },
    hasTerraform: () => attached > 0,
    async close() {
      await clusters.close();
      site.close();
      await cloud.close();
      account.close();
    },
  };
}

function writeShim(path: string, program: URL): void {
  const quoted = [process.execPath, fileURLToPath(program)].map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  writeFileSync(path, `#!/bin/sh\nexec ${quoted.join(' ')} "$@"\n`, { mode: 0o755 });
}
