import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Account } from '../account/account.js';
import { startCloud } from '../cloud/server.js';
import { startClusters } from '../cluster/server.js';
import { createProvider, reattachEnvironment } from '../provider/server.js';
import type { Calls } from './channel.js';

export interface Services {
  calls: Omit<Calls, 'stop'>;
  /** Whether a Terraform is attached, which may outlive the client that started it. */
  hasTerraform(): boolean;
  /** Saves the account. */
  close(): Promise<void>;
}

/** Starts the cloud, the clusters and the provider over the directory's account. */
export async function startServices(dir: string, speed: number, scratch: string): Promise<Services> {
  const [binDir, cacheDir, providerSocket] = [
    join(scratch, 'bin'),
    join(scratch, 'cache'),
    join(scratch, 'provider.sock'),
  ];
  for (const folder of [binDir, cacheDir]) mkdirSync(folder, { recursive: true });
  writeShim(join(binDir, 'openshift-install'), new URL('../openshift-install/main.js', import.meta.url));

  const account = Account.open(dir, { speed });
  const { apiKey } = account;
  const cloud = await startCloud(account);
  const { endpoints } = cloud;
  const clusters = await startClusters(account, endpoints);

  let attached = 0;
  const provider = createProvider({ env: { ...endpoints, IC_API_KEY: apiKey }, speed: () => account.speed });
  provider.on('connection', (socket) => {
    attached++;
    socket.on('close', () => attached--);
  });
  rmSync(providerSocket, { force: true });
  await once(provider.listen(providerSocket), 'listening');

  const access = { pid: process.pid, apiKey, endpoints, proxyUrl: clusters.proxyUrl, binDir, cacheDir };
  return {
    calls: {
      attach({ speed, existing }) {
        if (speed !== undefined) account.speed = speed;
        if (existing) account.seed(existing);
        return { ...access, speed: account.speed, terraformEnv: reattachEnvironment({ ibm: providerSocket }) };
      },
      inventory: () => account.inventory(),
      requestCounts: () => account.requests,
    },
    hasTerraform: () => attached > 0,
    async close() {
      await clusters.close();
      await cloud.close();
      account.close();
    },
  };
}

function writeShim(path: string, program: URL): void {
  const quoted = [process.execPath, fileURLToPath(program)].map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  writeFileSync(path, `#!/bin/sh\nexec ${quoted.join(' ')} "$@"\n`, { mode: 0o755 });
}
