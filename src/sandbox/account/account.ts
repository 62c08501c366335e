import { join } from 'node:path';
import { Bodies } from './bodies.js';
import { FaultFile, type Faults, matches, type RequestFault } from './faults.js';
import { accountId, hex, named } from './identity.js';
import { type InventoryItem, inventory } from './inventory.js';
import type { Member, Rows } from './model.js';
import { Operations, type Tables } from './operations.js';
import { SearchIndex } from './search-index.js';
import { type Existing, seed } from './seed.js';
import { Store } from './store.js';

export type { Existing, InventoryItem };

const tableNames = [
  ...['settings', 'tagNames', 'resourceGroups', 'instances', 'resourceKeys', 'serviceIds', 'apiKeys', 'policies'],
  ...['sshKeys', 'images', 'jobs', 'networks', 'dhcpServers', 'ports', 'leases', 'machines', 'volumes'],
  ...['vpcs', 'addressPrefixes', 'subnets', 'securityGroups', 'rules', 'balancers', 'pools', 'listeners', 'members'],
  ...['gateways', 'connections', 'dnsZones', 'dnsRecords', 'buckets', 'objects', 'lockedBucketNames'],
  ...['publicGateways', 'endpointGateways', 'permittedNetworks', 'resolvers'],
  ...['entities', 'vms', 'tasks', 'tagCategories', 'tags', 'tagAttachments', 'storagePolicies', 'cnsVolumes'],
  ...['serverNames', 'vcenterUsers', 'nameServers', 'zones', 'updateKeys', 'zoneRecords', 'siteNetworks'],
  ...['ipamApps', 'ipamSubnets', 'ipamAddresses', 'userBalancers'],
] as const satisfies (keyof Rows)[];

/** One IBM Cloud account and one vSphere site, kept in a directory. Only one process may have it open. */
export class Account {
  readonly id = accountId;
  /** The owner's key. It opens nothing but a sandbox. */
  readonly apiKey = 'sandbox-owner-api-key-0000000000000000000000';
  /** Requests served since the account was opened, by method. Logins and searches only read, and count as `GET`. */
  readonly requests: Record<string, number> = {};
  readonly tables: Tables;
  readonly faultFile: FaultFile;
  readonly operations: Operations;
  readonly bodies: Bodies;
  readonly search: SearchIndex;
  private readonly store: Store;

  static open(dir: string, options: { speed: number }): Account {
    return new Account(dir, options.speed);
  }

  private constructor(
    readonly dir: string,
    speed: number,
  ) {
    const store = new Store(dir);
    this.store = store;
    this.tables = Object.fromEntries(tableNames.map((name) => [name, store.table(name)])) as unknown as Tables;
    this.faultFile = new FaultFile(join(dir, 'faults.json'), store.table('faultCounts'));
    this.operations = new Operations(store.table('pending'), this.tables, this.faultFile, speed);
    this.bodies = new Bodies(join(dir, 'objects'), this.tables.objects);
    this.search = new SearchIndex(this.tables, store.table('staleDocuments'), this.operations);
    this.refresh();
    if (!this.tables.resourceGroups.find({ isDefault: true })) {
      this.tables.resourceGroups.put({ ...named('Default', hex(32)), isDefault: true });
    }
  }

  get speed(): number {
    return this.operations.speed;
  }

  set speed(speed: number) {
    this.operations.rescale(speed);
  }

  /** Where new VPCs go. One URL serves all regions and the request names none, so it is the last config's. */
  get vpcRegion(): string {
    return this.tables.settings.get('vpcRegion')?.value ?? 'us-south';
  }

  /** What `faults.json` says now. Throws if the file is invalid. */
  get faults(): Faults {
    return this.faultFile.read();
  }

  /** Takes in a changed `faults.json` and ends the operations that are due. */
  refresh(): void {
    this.faultFile.read();
    this.operations.settle();
  }

  /** Counts a request and returns the fault that it meets, if any. */
  receive({ method, path, reads }: { method: string; path: string; reads: boolean }): RequestFault | undefined {
    const counted = reads ? 'GET' : method;
    this.requests[counted] = (this.requests[counted] ?? 0) + 1;
    this.refresh();
    return this.faultFile.last.requests.find(
      (entry) => (entry.method ?? method) === method && matches(entry.path, path) && this.faultFile.strikes(entry),
    );
  }

  /** Adds what the account does not have yet. */
  seed(existing: Existing): void {
    seed(this.tables, existing);
    this.tables.settings.put({ id: 'vpcRegion', value: existing.vpcRegion });
  }

  inventory(): InventoryItem[] {
    this.refresh();
    return inventory(this.tables);
  }

  setMemberHealth(id: string, health: Member['health']): void {
    if (this.tables.members.get(id)?.health !== health) this.tables.members.update(id, { health });
  }

  close(): void {
    this.operations.stop();
    this.store.compact();
  }
}
