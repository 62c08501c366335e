import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Account } from '../account/account.js';
import type { Row } from '../account/model.js';
import { Store, type Table } from '../account/store.js';
import type { KeyPair } from '../openshift-install/certificates.js';
import type { ResourceType } from './api/objects.js';
import type { Blueprint } from './blueprint.js';
import type { Task } from './operators.js';

/**
 * - `joining`: only the bootstrap machine serves.
 * - `starting`: a quorum of masters has joined and was initialised.
 * - `serving`: the masters serve too, and the operators run.
 * - `bootstrapped`: the bootstrap ConfigMap says complete.
 * - `independent`: etcd has dropped its bootstrap member.
 */
export const phases = ['joining', 'starting', 'serving', 'bootstrapped', 'independent', 'installed'] as const;
export type Phase = (typeof phases)[number];

export interface Report {
  state: 'done' | 'waiting' | 'degraded';
  message: string;
}

/** `id` is that of the bootstrap machine that started it. */
export interface Cluster<Own extends Blueprint = Blueprint> extends Row {
  blueprint: Own;
  createdAt: number;
  phase: Phase;
  phaseSince: number;
  /** The bootstrap machine went away too early. */
  broken: boolean;
  /** By task. */
  reports: Partial<Record<string, Report>>;
  /** The Machines that have had an instance. Machine API does not make these again. */
  adoptedMasters: string[];
  volumeUids: { attached: string; detached: string };
  servingCertificate: KeyPair;
  ingressCa: string;
}

/** What runs on a machine whose ID it shares, once Ignition has finished. */
export interface Guest extends Row {
  name: string;
  address: string;
  clusterId: string;
  role: 'bootstrap' | 'master' | 'worker';
}

export const hasReached = (cluster: Cluster, phase: Phase): boolean =>
  phases.indexOf(cluster.phase) >= phases.indexOf(phase);

/** A connection cannot be made. The message says where it stops. */
export class Unreachable extends Error {}

/** Who answers a connection. */
export interface Reached<G extends Guest = Guest> {
  guest: G;
  port: number;
}

export interface NodeStatus {
  /** Undefined until the cloud controller manager has initialised the node. */
  providerId: string | undefined;
  ready: boolean;
}

/** A table that code for any platform can be given. */
type Rows<T extends Row> = Pick<Table<T>, keyof Table<T>>;

/** The clusters of an account on one platform and their machines, kept beside it. */
export abstract class Simulation<C extends Cluster = Cluster, G extends Guest = Guest> {
  readonly clusters: Rows<C>;
  readonly guests: Rows<G>;
  /** Machines that failed to boot. */
  readonly failures: Table<Row>;
  abstract readonly architecture: string;
  /** What the operators do. */
  abstract readonly tasks: Task[];
  /** The tables from which a deletion sets the operators to work again. */
  abstract readonly watched: Pick<Table<Row>, 'watch'>[];
  /** What the API serves beyond the usual. */
  readonly resourceTypes: ResourceType[] = [];
  protected readonly store: Store;
  private readonly notes = new Map<string, string>();

  constructor(
    readonly account: Account,
    folder: string,
  ) {
    this.store = new Store(join(account.dir, folder));
    this.clusters = this.store.table<C>('clusters');
    this.guests = this.store.table<G>('guests');
    this.failures = this.store.table('failures');
  }

  /** Lets the machines and their balancers do what is due. */
  abstract tick(): Promise<void>;
  abstract isOn(machineId: string): boolean;
  /** Throws Unreachable if nobody answers. */
  abstract connect(from: G, host: string, port: number): Reached<G>;
  /** As `connect`, from the first of the users' hosts that is let in. */
  abstract connectAsUser(host: string, port: number): Reached<G>;
  abstract routerListens(cluster: C, node: G, port: number): boolean;
  abstract statusOf(cluster: C, node: G): NodeStatus;

  forgetAllBut(machines: Pick<Table<Row>, 'get'>): void {
    for (const table of [this.guests, this.failures]) {
      for (const { id } of table.all()) if (!machines.get(id)) table.delete(id);
    }
  }

  /** The real time that stands for these seconds of a real install. */
  ms(seconds: number): number {
    return (seconds * 1000) / this.account.speed;
  }

  running(values: Partial<Guest>): G[] {
    return this.guests.where(values as Partial<G>).filter(({ id }) => this.isOn(id));
  }

  nodes(cluster: Cluster): G[] {
    return this.running({ clusterId: cluster.id }).filter(({ role }) => role !== 'bootstrap');
  }

  hasQuorum(cluster: Cluster): boolean {
    const masters = this.running({ clusterId: cluster.id, role: 'master' });
    return !cluster.broken && masters.length > cluster.blueprint.masterCount / 2;
  }

  /** Adds a line to cluster.log, unless it repeats the last one about the subject. */
  note(subject: string, message: string): void {
    if (this.notes.get(subject) === message) return;
    this.notes.set(subject, message);
    appendFileSync(join(this.account.dir, 'cluster.log'), `${new Date().toISOString()} ${subject}: ${message}\n`);
  }

  close(): void {
    this.store.compact();
  }
}
