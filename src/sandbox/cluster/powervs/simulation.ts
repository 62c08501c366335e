import type { Account } from '../../account/account.js';
import type { Endpoints } from '../../openshift-install/powervs/rest.js';
import * as common from '../state.js';
import { Balancing } from './balancing.js';
import type { Blueprint } from './blueprint.js';
import { Booter } from './boot.js';
import { routerPorts } from './operators/ingress.js';
import { tasks } from './operators/tasks.js';
import type { Source } from './routes.js';

export interface Cluster extends common.Cluster<Blueprint> {
  serviceUid: string;
}

export interface Guest extends common.Guest {
  workspaceId: string;
}

/** The clusters on Power VS. */
export class Simulation extends common.Simulation<Cluster, Guest> {
  readonly architecture = 'ppc64le';
  readonly tasks = tasks;
  readonly watched;
  private readonly balancing = new Balancing(this);
  private readonly booter = new Booter(this);

  constructor(
    account: Account,
    readonly endpoints: Endpoints,
  ) {
    super(account, 'clusters');
    const { machines, balancers, listeners, members, rules, connections, dnsRecords, instances, buckets } =
      account.tables;
    this.watched = [machines, balancers, listeners, members, rules, connections, dnsRecords, instances, buckets];
  }

  async tick(): Promise<void> {
    await this.booter.bootMachines();
    this.balancing.checkMembers();
  }

  isOn(machineId: string): boolean {
    return this.account.tables.machines.get(machineId)?.status === 'ACTIVE';
  }

  connect(from: Source, host: string, port: number): common.Reached<Guest> {
    return this.balancing.connect(from, host, port);
  }

  connectAsUser(host: string, port: number): common.Reached<Guest> {
    this.balancing.checkMembers();
    return this.balancing.connectAsUser(host, port);
  }

  routerListens(_cluster: Cluster, _node: Guest, port: number): boolean {
    return [...routerPorts.values()].includes(port);
  }

  statusOf(cluster: Cluster, { id, workspaceId }: Guest): common.NodeStatus {
    const { region, zone } = cluster.blueprint.platform;
    const ready = common.hasReached(cluster, 'starting');
    const providerId = ready ? `ibmpowervs://${region}/${zone}/${workspaceId}/${id}` : undefined;
    return { providerId, ready };
  }
}
