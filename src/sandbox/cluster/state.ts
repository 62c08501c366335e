import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Account } from '../account/account.js';
import type { Row } from '../account/model.js';
import { Store, type Table } from '../account/store.js';
import type { KeyPair } from '../openshift-install/certificates.js';
import type { Endpoints } from '../openshift-install/powervs/rest.js';
import type { Blueprint } from './blueprint.js';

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
export interface Cluster extends Row {
  blueprint: Blueprint;
  createdAt: number;
  phase: Phase;
  phaseSince: number;
  /** The bootstrap machine went away too early. */
  broken: boolean;
  /** By task. */
  reports: Partial<Record<string, Report>>;
  /** The Machines that have had an instance. Machine API does not make these again. */
  adoptedMasters: string[];
  serviceUid: string;
  volumeUids: { attached: string; detached: string };
  servingCertificate: KeyPair;
  ingressCa: string;
}

/** What runs on a machine whose ID it shares, once Ignition has finished. */
export interface Guest extends Row {
  name: string;
  address: string;
  workspaceId: string;
  clusterId: string;
  role: 'bootstrap' | 'master' | 'worker';
}

export const hasReached = (cluster: Cluster, phase: Phase): boolean =>
  phases.indexOf(cluster.phase) >= phases.indexOf(phase);

/** The clusters of an account and their machines, kept beside it. */
export class Simulation {
  readonly clusters: Table<Cluster>;
  readonly guests: Table<Guest>;
  /** Machines that failed to boot. */
  readonly failures: Table<Row>;
  private readonly store: Store;
  private readonly notes = new Map<string, string>();

  constructor(
    readonly account: Account,
    readonly endpoints: Endpoints,
  ) {
    this.store = new Store(join(account.dir, 'clusters'));
    this.clusters = this.store.table('clusters');
    this.guests = this.store.table('guests');
    this.failures = this.store.table('failures');
  }

  /** The real time that stands for these seconds of a real install. */
  ms(seconds: number): number {
    return (seconds * 1000) / this.account.speed;
  }

  running(values: Partial<Guest>): Guest[] {
    return this.guests.where(values).filter(({ id }) => this.account.tables.machines.get(id)?.status === 'ACTIVE');
  }

  nodes(cluster: Cluster): Guest[] {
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
