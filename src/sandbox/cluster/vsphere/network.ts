import { createServer } from 'node:http';
import type { Duplex } from 'node:stream';
import ipaddr from 'ipaddr.js';
import { contains } from '../../account/cidr.js';
import { isNameServer, resolve, zoneOf } from '../../dns/zones.js';
import { apiPort, listensOn, machineConfigPort, namedClients, outsideAddress } from '../services.js';
import { type Reached, Unreachable } from '../state.js';
import { Haproxy } from './haproxy.js';
import type { Guest, Simulation } from './simulation.js';

const isAddress = (host: string): boolean => ipaddr.IPv4.isValidFourPartDecimal(host);

/** The machine network: who has which address, and where a connection ends. */
export class Network {
  /** By machine. */
  private readonly balancers = new Map<string, Haproxy>();
  /** The faults as they were when the balancers last resolved their names. Unset when a record has changed since. */
  private resolvedWith: unknown;
  private turn = 0;
  private readonly machinesAt;

  constructor(private readonly simulation: Simulation) {
    this.machinesAt = simulation.account.tables.vms.index(({ guest }) => guest?.ipAddress);
    simulation.account.tables.zoneRecords.watch(() => {
      this.resolvedWith = undefined;
    });
  }

  /** Starts and stops the balancers with their machines, and lets them see what has changed in DNS. */
  refresh(): void {
    const { simulation, balancers } = this;
    for (const id of balancers.keys()) if (!simulation.isOn(id)) balancers.delete(id);
    const faults = simulation.account.faultFile.last;
    if (this.resolvedWith !== faults) for (const balancer of balancers.values()) balancer.resolveNames();
    this.resolvedWith = faults;
    for (const { id, address, haproxy } of simulation.systems.all()) {
      if (haproxy && simulation.isOn(id) && !balancers.has(id))
        balancers.set(id, new Haproxy(simulation, address, haproxy));
    }
  }

  /** Whether the name or address is one of the site's. */
  has(host: string): boolean {
    const { account } = this.simulation;
    if (isAddress(host)) return account.tables.siteNetworks.all().some(({ id }) => contains(id, `${host}/32`));
    return (
      resolve(account, host).length > 0 ||
      (account.tables.dnsRecords.all().length === 0 && Boolean(zoneOf(account.tables, host)))
    );
  }

  /** All that answer at an address, by name. */
  holdersOf(address: string): string[] {
    const { tables } = this.simulation.account;
    return [
      ...this.machinesAt(address).map(({ name }) => name),
      ...(tables.siteNetworks.find({ gateway: address }) ? ['the gateway'] : []),
      ...(isNameServer(tables, address) ? ['a name server'] : []),
      ...(tables.userBalancers.find({ address }) ? ["the user's balancer"] : []),
    ];
  }

  conflictAt(address: string): string | undefined {
    const holders = this.holdersOf(address);
    return holders.length > 1 ? `${holders.join(' and ')} all have the address ${address}` : undefined;
  }

  /** Who answers at the address itself, or why nobody does. */
  guestAt(address: string, port: number): Guest | string {
    const [guest] = this.simulation.running({ address });
    const listens = guest && listensOn(this.simulation, guest, port);
    return this.conflictAt(address) ?? (listens ? guest : `nothing listens on ${address}:${port}`);
  }

  connect(client: string, host: string, port: number): Reached<Guest> {
    const address = this.addressOf(host);
    const conflict = this.conflictAt(client) ?? this.conflictAt(address);
    if (conflict) throw new Unreachable(conflict);
    const balancer = this.balancerAt(address);
    if (balancer) return balancer.forward(client, port);
    const guest = this.simulation.account.tables.userBalancers.find({ address })
      ? this.behindUserBalancer(client, address, host, port)
      : this.guestAt(address, port);
    if (typeof guest === 'string') throw new Unreachable(guest);
    return { guest, port };
  }

  /** Tries from each of the users' hosts, and throws what stopped the last. */
  asUser<T>(attempt: (client: string) => T): T {
    this.refresh();
    const clients = [outsideAddress, ...namedClients(this.simulation.account.tables)];
    for (const client of clients.slice(0, -1)) {
      try {
        return attempt(client);
      } catch (error) {
        if (!(error instanceof Unreachable)) throw error;
      }
    }
    return attempt(clients.at(-1) ?? outsideAddress);
  }

  /** What serves a balancer's status page. Throws if there is none at that place. */
  statusPage(host: string, port: number): (socket: Duplex) => void {
    return this.asUser((client) => {
      const address = this.addressOf(host);
      const balancer = this.balancerAt(address);
      const { statsUri, mode } = balancer?.accept(client, port) ?? {};
      if (!balancer || !statsUri || mode !== 'http')
        throw new Unreachable(`no status page is served on ${address}:${port}`);
      const server = createServer(({ url = '' }, response) => {
        const csv = url.startsWith(statsUri) && url.includes(';csv');
        response.writeHead(csv ? 200 : 501, { 'content-type': 'text/plain', connection: 'close' });
        response.end(csv ? balancer.statistics() : 'The sandbox serves only the statistics as CSV.\n');
      });
      return (socket) => server.emit('connection', socket);
    });
  }

  private addressOf(host: string): string {
    const addresses = isAddress(host) ? [host] : resolve(this.simulation.account, host);
    const address = addresses[Math.floor(Math.random() * addresses.length)];
    if (!address) throw new Unreachable(`${host} does not resolve`);
    return address;
  }

  private balancerAt(address: string): Haproxy | undefined {
    return this.simulation.systems
      .where({ address })
      .map(({ id }) => this.balancers.get(id))
      .find(Boolean);
  }

  /** It is taken to be set up rightly, for whichever machines its cluster has. */
  private behindUserBalancer(client: string, address: string, host: string, port: number): Guest | string {
    const { simulation } = this;
    const served = [apiPort, 80, 443, ...(this.has(client) ? [machineConfigPort] : [])];
    const domains = simulation.account.tables.userBalancers.where({ address }).map(({ id }) => id);
    const guests = simulation.running({}).filter((guest) => {
      const domain = simulation.clusters.get(guest.clusterId)?.blueprint.domain ?? '';
      return domains.includes(domain) && host.endsWith(`.${domain}`) && this.guestAt(guest.address, port) === guest;
    });
    return (
      (served.includes(port) && guests[this.turn++ % guests.length]) ||
      `nothing behind the user's balancer answers on port ${port}`
    );
  }
}
