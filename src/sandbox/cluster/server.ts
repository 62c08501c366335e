import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../errors.js';
import type { Account } from '../account/account.js';
import type { Endpoints } from '../openshift-install/powervs/rest.js';
import { type Route, startProxy } from '../proxy.js';
import { clusterRoute } from './api/proxy.js';
import { advance } from './lifecycle.js';
import { Operators } from './operators.js';
import { Simulation as OnPower } from './powervs/simulation.js';
import type { Simulation } from './state.js';

export interface Clusters {
  /** An HTTP proxy through which `https://api.<domain>:6443` is reached. */
  proxyUrl: string;
  /** Makes the proxy lead somewhere else too. */
  addRoute(route: Route): void;
  close(): Promise<void>;
}

const tickMs = 40;

function drive(simulation: Simulation): { tick(): Promise<void>; close(): void } {
  const operators = new Operators(simulation);
  return {
    async tick() {
      await simulation.tick();
      for (const cluster of simulation.clusters.all()) advance(simulation, cluster);
      for (const { id } of simulation.clusters.all()) await operators.reconcile(id);
    },
    close: () => simulation.close(),
  };
}

/** Simulates the clusters that the account's machines make up. Close it before the cloud that it calls. */
export async function startClusters(account: Account, endpoints: Endpoints): Promise<Clusters> {
  const onPower = new OnPower(account, endpoints);
  const platforms = [drive(onPower)];
  const routes = [clusterRoute(onPower)];
  const proxy = await startProxy();
  proxy.add((target) => routes.reduce<ReturnType<Route>>((found, route) => found ?? route(target), undefined));

  /** An account with no vSphere site never loads its code. */
  async function addVsphere(): Promise<void> {
    if (platforms.length > 1 || account.tables.siteNetworks.all().length === 0) return;
    const { Simulation: OnVsphere } = await import('./vsphere/simulation.js');
    const onVsphere = new OnVsphere(account);
    platforms.push(drive(onVsphere));
    routes.unshift(onVsphere.route());
  }
  await addVsphere();

  async function tick(): Promise<void> {
    await addVsphere();
    for (const platform of platforms) await platform.tick();
  }

  let open = true;
  async function run(): Promise<void> {
    while (open) {
      await tick().catch((error: unknown) => onPower.note('sandbox', messageOf(error)));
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
      for (const platform of platforms) platform.close();
    },
  };
}
