import { vpcRegionNames } from '../../config/powervs/regions.js';
import type { Look } from '../../engine/look.js';
import { hasStatus, IbmError } from '../api/errors.js';
import type { PowerClient } from '../api/power.js';
import type { Instance, Service } from '../api/resources.js';
import type { VpcClient } from '../api/vpc.js';
import { parseCrn } from '../crn.js';
import type { Cluster } from './ownership.js';
import { flatMapAll } from './row.js';

type Item<C> = C extends { list(): Promise<(infer T)[]> } ? T : never;
type VpcList = 'vpcs' | 'subnets' | 'groups' | 'balancers' | 'endpointGateways' | 'publicGateways';
export type PowerList = 'machines' | 'dhcpServers' | 'networks' | 'images' | 'volumes' | 'sshKeys';
export type PowerItem<K extends PowerList> = Item<PowerClient[K]>;

/** The account's lists. A look makes each call once, whichever rows ask. */
export class Account {
  private readonly powerClients = new Map<string, PowerClient>();
  private readonly regions: VpcClient[];
  private lastStorage: Instance[] = [];

  constructor(private readonly cluster: Cluster) {
    const { cloud, scope } = cluster;
    const clients = (scope.vpcRegion ? [scope.vpcRegion] : vpcRegionNames).map(cloud.vpc);
    // An endpoint override serves every region.
    this.regions = [...new Map(clients.map((client) => [client.url, client])).values()];
  }

  instances(look: Look, service: Service): Promise<Instance[]> {
    return look.once(`instances ${service}`, () => this.cluster.cloud.resources.instances(service));
  }

  /** The storage that could be ours. An account may have thousands more, which are not worth judging. */
  async storage(look: Look): Promise<Instance[]> {
    // Storage is of one kind with the workspace, whose minutes of deletion would read all its pages at every poll.
    if (look.isPoll)
      return flatMapAll(this.lastStorage, async ({ guid }) => [(await this.instance(look, guid)) ?? []].flat());
    const { cluster } = this;
    const [all, leads] = await Promise.all([this.instances(look, 'cloud-object-storage'), cluster.leads(look)]);
    this.lastStorage = all.filter(
      ({ name, crn }) =>
        cluster.is.registryStorage(name) || cluster.is.bootstrapStorage(name) || leads.has(crn) || cluster.inState(crn),
    );
    return this.lastStorage;
  }

  instance(look: Look, id: string) {
    return look.once(`instance ${id}`, () => this.cluster.cloud.resources.instance(id));
  }

  serviceIds(look: Look) {
    return look.once('service IDs', () => this.cluster.cloud.iam.serviceIds());
  }

  gateways(look: Look) {
    return look.once('gateways', () => this.cluster.cloud.transit.gateways.list());
  }

  connections(look: Look, gatewayId: string) {
    return look.once(`connections ${gatewayId}`, () =>
      this.cluster.cloud.transit.connections(gatewayId).list().catch(emptyIfGone),
    );
  }

  /** From every region where the cluster may be, each item with its region's client. */
  regional<K extends VpcList>(look: Look, list: K): Promise<(Item<VpcClient[K]> & { client: VpcClient })[]> {
    return flatMapAll(this.regions, async (client) => {
      const items = await look.once<unknown[]>(`${list} ${client.url}`, () => client[list].list());
      return (items as (Item<VpcClient[K]> & object)[]).map((item) => ({ ...item, client }));
    });
  }

  /** The answer of the region that has one. */
  async inSomeRegion<T>(ask: (client: VpcClient) => Promise<T | undefined>): Promise<T | undefined> {
    return (await Promise.all(this.regions.map(ask))).find((answer) => answer !== undefined);
  }

  power({ guid, crn }: Instance): PowerClient {
    return this.powerClients.getOrInsertComputed(guid, () =>
      this.cluster.cloud.power({ guid, zone: parseCrn(crn).location }),
    );
  }

  inWorkspace<K extends PowerList>(look: Look, workspace: Instance, list: K): Promise<PowerItem<K>[]> {
    const ask = async () => (await this.askWorkspace<unknown[]>(workspace, (client) => client[list].list())) ?? [];
    return look.once(`${list} ${workspace.guid}`, ask) as Promise<PowerItem<K>[]>;
  }

  /** Nothing if the workspace cannot answer because it never came up or is going. Then it is what must go. */
  async askWorkspace<T>(workspace: Instance, ask: (client: PowerClient) => Promise<T>): Promise<T | undefined> {
    if (isDeleting(workspace)) return undefined;
    try {
      return await ask(this.power(workspace));
    } catch (error) {
      if (!(error instanceof IbmError)) throw error;
      const now = await this.cluster.cloud.resources.instance(workspace.guid);
      const unborn = now?.state === 'provisioning' || now?.state === 'failed';
      if (!now || isDeleting(now) || unborn) return undefined;
      throw error;
    }
  }
}

export function isDeleting({ last_operation: operation }: Instance): boolean {
  return operation?.type === 'delete' && operation.state === 'in progress';
}

/** For the parts of a parent that may go between two calls. */
export function emptyIfGone(error: unknown): never[] {
  if (hasStatus(error, 404, 410)) return [];
  throw error;
}

/** For someone else's workspace or gateway, which this API key may not enter. */
export function emptyIfShut(error: unknown): never[] {
  if (hasStatus(error, 403)) return [];
  throw error;
}
