import type { Account } from '../../account/account.js';
import type { Row } from '../../account/model.js';
import type { Route } from '../../proxy.js';
import { clusterRoute } from '../api/proxy.js';
import * as common from '../state.js';
import type { Blueprint } from './blueprint.js';
import { Booter } from './boot.js';
import { runKubelets } from './kubelets.js';
import { Network } from './network.js';
import { requestResource, type SigningRequest } from './requests.js';
import { tasks } from './tasks.js';

export type Cluster = common.Cluster<Blueprint>;
export type Context = { simulation: Simulation; cluster: Cluster };

/** Its `name` is the host's, and so the node's. */
export interface Guest extends common.Guest {
  /** Its client request was approved, so it has a Node. */
  registered?: true;
  /** Set when the Node is initialised. */
  readyAt?: number;
  /** Its serving request was approved too. */
  admitted?: true;
}

/** What Ignition has left on the disk of the machine whose ID it shares, be that a node or not. */
export interface System extends Row {
  address: string;
  hostName: string;
  /** The config of the HAProxy that it runs. */
  haproxy: string | undefined;
}

/** The clusters on vSphere. */
export class Simulation extends common.Simulation<Cluster, Guest> {
  readonly architecture = 'amd64';
  readonly tasks = tasks;
  readonly watched;
  readonly systems = this.store.table<System>('systems');
  readonly requests = this.store.table<SigningRequest>('requests');
  override readonly resourceTypes = [requestResource(this.requests)];
  readonly network = new Network(this);
  private readonly booter = new Booter(this);

  constructor(account: Account) {
    super(account, 'vsphere-clusters');
    const { vms, zoneRecords, tagCategories, tags, storagePolicies } = account.tables;
    this.watched = [vms, zoneRecords, tagCategories, tags, storagePolicies];
  }

  async tick(): Promise<void> {
    this.network.refresh();
    await this.booter.bootMachines();
    for (const { id, clusterId } of this.requests.all()) if (!this.clusters.get(clusterId)) this.requests.delete(id);
    for (const cluster of this.clusters.all()) await runKubelets(this, cluster);
  }

  /** Leads to the clusters' APIs and SSH ports, and to the balancers' status pages. */
  route(): Route {
    const toCluster = clusterRoute(this);
    return (target) => {
      const [, host = '', port] = /^(.+):(\d+)$/.exec(target) ?? [];
      if (this.account.tables.serverNames.get(target.toLowerCase()) || !this.network.has(host)) return undefined;
      return toCluster(target) ?? this.network.statusPage(host, Number(port));
    };
  }

  isOn(machineId: string): boolean {
    return this.account.tables.vms.get(machineId)?.powerState === 'poweredOn';
  }

  connect(from: Guest, host: string, port: number): common.Reached<Guest> {
    return this.network.connect(from.address, host, port);
  }

  connectAsUser(host: string, port: number): common.Reached<Guest> {
    return this.network.asUser((client) => this.network.connect(client, host, port));
  }

  override nodes(cluster: common.Cluster): Guest[] {
    return super.nodes(cluster).filter(({ registered }) => registered);
  }

  /** The nodes that take workloads, oldest first. */
  schedulable(cluster: Cluster): Guest[] {
    return this.nodes(cluster).filter(
      (node) => this.statusOf(cluster, node).ready && (node.role === 'worker' || cluster.blueprint.mastersSchedulable),
    );
  }

  /** Routers stay where they started, so a later worker runs none. */
  routers(cluster: Cluster): Guest[] {
    return this.schedulable(cluster).slice(0, cluster.blueprint.routerCount);
  }

  routerListens(cluster: Cluster, node: Guest, port: number): boolean {
    return [80, 443].includes(port) && this.routers(cluster).some(({ id }) => id === node.id);
  }

  statusOf(_cluster: Cluster, { id, readyAt }: Guest): common.NodeStatus {
    const providerId = readyAt ? `vsphere://${this.account.tables.vms.get(id)?.uuid}` : undefined;
    return { providerId, ready: Date.now() >= (readyAt ?? Infinity) };
  }
}
