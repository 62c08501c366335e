import { randomUUID } from 'node:crypto';
import { messageOf } from '../../errors.js';
import type { Machine } from '../account/model.js';
import type { Tables } from '../account/operations.js';
import { newAuthority, newServer, tenYears } from '../openshift-install/certificates.js';
import { endpointOf } from '../openshift-install/powervs/rest.js';
import type { Balancing } from './balancing.js';
import { readBlueprint } from './blueprint.js';
import { reachService } from './egress.js';
import { fetchReplacement } from './fetch-config.js';
import { BootFailure, type Ignition, inlineText, parseIgnition } from './ignition.js';
import type { Source } from './routes.js';
import { machineConfigPort } from './services.js';
import type { Cluster, Guest, Simulation } from './state.js';

type Membership = Pick<Guest, 'clusterId' | 'role'>;

/** Takes each machine through Ignition: the bootstrap machine starts a cluster, and the others join one. */
export class Booter {
  /** The configs of machines that still wait for the machine config server. */
  private readonly configs = new WeakMap<Machine, Ignition>();

  constructor(
    private readonly simulation: Simulation,
    private readonly balancing: Balancing,
  ) {}

  async bootMachines(): Promise<void> {
    const { account, guests, failures } = this.simulation;
    for (const table of [guests, failures]) {
      for (const { id } of table.all()) if (!account.tables.machines.get(id)) table.delete(id);
    }
    for (const machine of account.tables.machines.where({ status: 'ACTIVE' })) {
      if (guests.get(machine.id) || failures.get(machine.id)) continue;
      await this.boot(machine).catch((error: unknown) => {
        const final = error instanceof BootFailure;
        if (final) failures.put({ id: machine.id });
        this.simulation.note(machine.name, `${final ? 'failed to boot' : 'waiting'}: ${messageOf(error)}`);
      });
    }
  }

  private async boot(machine: Machine): Promise<void> {
    const { id, name, workspaceId } = machine;
    const { tables } = this.simulation.account;
    checkImage(tables, machine);
    const address = addressOf(tables, machine);
    const config = this.configs.get(machine) ?? (await this.configOf(machine, { address, workspaceId }));
    this.configs.set(machine, config);
    const [pointer] = config.ignition.config.merge;
    const membership = pointer
      ? await this.join({ address, workspaceId }, pointer.source, config)
      : await this.startCluster(id, config);
    this.simulation.guests.put({ id, name, address, workspaceId, ...membership });
    this.simulation.note(name, `booted as ${membership.role} at ${address}`);
  }

  private async configOf(machine: Machine, source: Source): Promise<Ignition> {
    const userData = parseIgnition(Buffer.from(machine.userData, 'base64').toString(), 'its user data');
    const { config, proxy } = userData.ignition;
    if (!config.replace) return userData;
    const { tables } = this.simulation.account;
    const reach = (host: string, proxied: boolean) => reachService(tables, source, host, proxied);
    return fetchReplacement(reach, config.replace, proxy, endpointOf(this.simulation.endpoints, 'COS'));
  }

  private async join(source: Source, pointer: string, config: Ignition): Promise<Membership> {
    const url = URL.parse(pointer);
    const role = (['master', 'worker'] as const).find((name) => url?.pathname === `/config/${name}`);
    if (url?.protocol !== 'https:' || !role) throw new BootFailure('its config merges no machine config server URL');
    const trusted = await Promise.all(
      config.ignition.security.tls.certificateAuthorities.map((authority) => inlineText(authority.source)),
    );
    const { guest, port } = this.balancing.connect(source, url.hostname, Number(url.port || 443));
    const blueprint = this.simulation.clusters.get(guest.clusterId)?.blueprint;
    if (!blueprint || port !== machineConfigPort) {
      throw new Error(`${url.host} leads to ${guest.address}:${port}, which is no machine config server`);
    }
    if (url.hostname !== `api-int.${blueprint.domain}` || !trusted.some((pem) => pem.includes(blueprint.tls.rootCa))) {
      throw new Error(`the certificate of ${url.host} is signed by an unknown authority: the root CA differs`);
    }
    if (role === 'worker' && guest.role === 'bootstrap') throw new Error('the bootstrap machine serves only masters');
    return { clusterId: guest.clusterId, role };
  }

  private async startCluster(id: string, config: Ignition): Promise<Membership> {
    const now = Date.now();
    const ageMs = this.simulation.account.faultFile.last.ageCertificatesHours * 3600_000;
    const blueprint = await readBlueprint(config, now + ageMs).catch((error: unknown) => {
      throw new BootFailure(messageOf(error));
    });
    const hosts = [`api.${blueprint.domain}`];
    const cluster: Cluster = {
      id,
      blueprint,
      createdAt: now,
      phase: 'joining',
      phaseSince: now,
      broken: false,
      reports: {},
      adoptedMasters: [],
      serviceUid: randomUUID(),
      volumeUids: { attached: randomUUID(), detached: randomUUID() },
      // A real cluster keeps renewing the one-day certificate that it was given.
      servingCertificate: await newServer(blueprint.tls.servingSigner, 'CN=system:kube-apiserver', hosts, tenYears),
      ingressCa: (await newAuthority('ingress-operator', tenYears)).cert,
    };
    this.simulation.clusters.put(cluster);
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
