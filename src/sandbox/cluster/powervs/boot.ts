import { randomUUID } from 'node:crypto';
import type { Machine } from '../../account/model.js';
import type { Tables } from '../../account/operations.js';
import { endpointOf } from '../../openshift-install/powervs/rest.js';
import { join, type Membership, newCluster, tryToBoot } from '../boot.js';
import { BootFailure, type Ignition, parseIgnition } from '../ignition.js';
import { describe } from './blueprint.js';
import { reachService } from './egress.js';
import { fetchReplacement } from './fetch-config.js';
import type { Source } from './routes.js';
import type { Simulation } from './simulation.js';

/** Takes each machine through Ignition: the bootstrap machine starts a cluster, and the others join one. */
export class Booter {
  /** The configs of machines that still wait for the machine config server. */
  private readonly configs = new WeakMap<Machine, Ignition>();

  constructor(private readonly simulation: Simulation) {}

  async bootMachines(): Promise<void> {
    const { simulation } = this;
    const { machines } = simulation.account.tables;
    simulation.forgetAllBut(machines);
    for (const machine of machines.where({ status: 'ACTIVE' })) {
      if (!simulation.guests.get(machine.id)) await tryToBoot(simulation, machine, () => this.boot(machine));
    }
  }

  private async boot(machine: Machine): Promise<void> {
    const { simulation } = this;
    const { id, name, workspaceId } = machine;
    const { tables } = simulation.account;
    checkImage(tables, machine);
    const source = { address: addressOf(tables, machine), workspaceId };
    const config = this.configs.get(machine) ?? (await this.configOf(machine, source));
    this.configs.set(machine, config);
    const [pointer] = config.ignition.config.merge;
    const membership = pointer
      ? await join(simulation, (host, port) => simulation.connect(source, host, port), pointer.source, config)
      : await this.startCluster(id, config);
    simulation.guests.put({ id, name, ...source, ...membership });
    simulation.note(name, `booted as ${membership.role} at ${source.address}`);
  }

  private async configOf(machine: Machine, source: Source): Promise<Ignition> {
    const userData = parseIgnition(Buffer.from(machine.userData, 'base64').toString(), 'its user data');
    const { config, proxy } = userData.ignition;
    if (!config.replace) return userData;
    const { tables } = this.simulation.account;
    const reach = (host: string, proxied: boolean) => reachService(tables, source, host, proxied);
    return fetchReplacement(reach, config.replace, proxy, endpointOf(this.simulation.endpoints, 'COS'));
  }

  private async startCluster(id: string, config: Ignition): Promise<Membership> {
    const cluster = await newCluster(this.simulation, id, config, describe);
    this.simulation.clusters.put({ ...cluster, serviceUid: randomUUID() });
    return { clusterId: id, role: 'bootstrap' };
  }
}

function checkImage(tables: Tables, { imageId }: Machine): void {
  const source = tables.images.get(imageId)?.source;
  if (
    !source?.bucket.startsWith('rhcos-powervs-images-') ||
    !/^rhcos-.*-ppc64le-powervs\.ova\.gz$/.test(source.object)
  ) {
    throw new BootFailure('its image is not an import of RHCOS for Power VS');
  }
}

function addressOf(tables: Tables, { networks: [network, ...others] }: Machine): string {
  const server = network && tables.dhcpServers.find({ networkId: network.networkId });
  if (!server || others.length > 0) throw new BootFailure('it must be on exactly one network, with a DHCP server');
  const address = tables.ports.get(network.portId)?.address;
  if (!address || !tables.leases.find({ networkId: network.networkId, mac: network.mac, address })) {
    throw new Error('it has no DHCP lease');
  }
  return address;
}
