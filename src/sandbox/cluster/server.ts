import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../errors.js';
import type { Account } from '../account/account.js';
import type { Endpoints } from '../openshift-install/powervs/rest.js';
import { type Route, startProxy } from '../proxy.js';
import { clusterRoute } from './api/proxy.js';
import { Balancing } from './balancing.js';
import { Booter } from './boot.js';
import { advance } from './lifecycle.js';
import { Operators } from './operators/runner.js';
import { Simulation } from './state.js';

export interface Clusters {
  /** An HTTP proxy through which `https://api.<domain>:6443` is reached. */
  proxyUrl: string;
  /** Makes the proxy lead somewhere else too. */
  addRoute(route: Route): void;
  close(): Promise<void>;
}

const tickMs = 40;

/** Simulates the clusters that the account's machines make up. Close it before the cloud that it calls. */
export async function startClusters(account: Account, endpoints: Endpoints): Promise<Clusters> {
  const simulation = new Simulation(account, endpoints);
  const balancing = new Balancing(simulation);
  const booter = new Booter(simulation, balancing);
  const operators = new Operators(simulation, balancing);
  const proxy = await startProxy();
  proxy.add(clusterRoute(simulation, balancing));

  async function tick(): Promise<void> {
    await booter.bootMachines();
    balancing.checkMembers();
    for (const cluster of simulation.clusters.all()) advance(simulation, balancing, cluster);
    for (const { id } of simulation.clusters.all()) await operators.reconcile(id);
  }

  let open = true;
  async function run(): Promise<void> {
    while (open) {
      await tick().catch((error: unknown) => simulation.note('sandbox', messageOf(error)));
      await sleep(tickMs);
    }
  }
  const running = run();

  return {
    proxyUrl: proxy.url,
    addRoute: proxy.add,
    async close() {
      open = false;
      await Promise.all([running, proxy.close()]);
      simulation.close();
    },
  };
}
