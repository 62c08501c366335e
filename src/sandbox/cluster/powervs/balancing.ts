import type { Member, Pool } from '../../account/model.js';
import { listensOn, passesCheck } from '../services.js';
import { type Reached, Unreachable } from '../state.js';
import { allows, clientsOf, poolAt, type Source, workspacesBehind } from './routes.js';
import type { Guest, Simulation } from './simulation.js';

interface Health {
  healthy: boolean;
  /** Why the last check failed. */
  problem?: string;
  /** Since when the checks have disagreed with `healthy`. */
  doubtedSince?: number;
}

/** A failing member stays in service for at least this long a check, so that a client can meet it at any speed. */
const shortestFailingCheckMs = 100;
const passesToRecover = 2;

/** Replacing a pool's members gives them new IDs, but not a new history. */
const keyOf = ({ poolId, address, port }: Member): string => `${poolId} ${address}:${port}`;

/** The balancers' health monitors and their choice of a member for each connection. */
export class Balancing {
  private health = new Map<string, Health>();
  private readonly turns = new Map<string, number>();

  constructor(private readonly simulation: Simulation) {}

  checkMembers(): void {
    const { account } = this.simulation;
    const health = new Map<string, Health>();
    for (const member of account.tables.members.all()) {
      const pool = account.tables.pools.get(member.poolId);
      const before = this.health.get(keyOf(member));
      if (!pool || (!before && member.status === 'create_pending')) continue;
      const after = this.judge(pool, before, this.problemOf(pool, member));
      health.set(keyOf(member), after);
      account.setMemberHealth(member.id, after.healthy ? 'ok' : 'faulted');
    }
    this.health = health;
  }

  connectAsUser(host: string, port: number): Reached<Guest> {
    const { tables } = this.simulation.account;
    const clients = clientsOf(tables, host);
    const admitted = clients.find((client) => {
      try {
        return poolAt(tables, client, host, port);
      } catch {
        return false;
      }
    });
    return this.connect(admitted ?? clients[0], host, port);
  }

  connect(source: Source, host: string, port: number): Reached<Guest> {
    const { tables } = this.simulation.account;
    const poolId = poolAt(tables, source, host, port);
    const members = tables.members.where({ poolId });
    const healthy = members.filter((member) => this.health.get(keyOf(member))?.healthy);
    const turn = this.turns.get(poolId) ?? 0;
    const member = healthy[turn % healthy.length];
    if (!member) {
      const problems = members.map(
        (each) => this.health.get(keyOf(each))?.problem ?? `${each.address} is being checked`,
      );
      throw new Unreachable(
        `pool ${tables.pools.get(poolId)?.name} has no healthy member (${problems.join('; ') || 'it is empty'})`,
      );
    }
    this.turns.set(poolId, turn + 1);
    const guest = this.guestAt(member, member.port);
    if (typeof guest === 'string') throw new Unreachable(guest);
    return { guest, port: member.port };
  }

  private judge({ monitor }: Pool, before: Health | undefined, problem: string | undefined): Health {
    const healthy = problem === undefined;
    if (!before || before.healthy === healthy) return { healthy, problem };
    const interval = this.simulation.ms(monitor.delay);
    const lag = healthy ? interval * passesToRecover : Math.max(interval, shortestFailingCheckMs) * monitor.maxRetries;
    const { doubtedSince = Date.now() } = before;
    return Date.now() - doubtedSince >= lag ? { healthy, problem } : { healthy: before.healthy, problem, doubtedSince };
  }

  private problemOf({ monitor }: Pool, member: Member): string | undefined {
    const port = monitor.port ?? member.port;
    const guest = this.guestAt(member, port);
    if (typeof guest === 'string') return guest;
    if (passesCheck(monitor, port)) return undefined;
    return `${member.address}:${port} fails the ${monitor.type} check of ${monitor.urlPath ?? '/'}`;
  }

  /** Who answers the balancer at the member's address, or why nobody does. */
  private guestAt({ balancerId, address }: Member, port: number): Guest | string {
    const { tables } = this.simulation.account;
    const balancer = tables.balancers.get(balancerId);
    if (!balancer || !allows(tables, balancer, 'outbound', address, port)) {
      return `no outbound security group rule reaches ${address}:${port}`;
    }
    const workspaces = workspacesBehind(tables, balancer.vpcId);
    if (workspaces.length === 0) return `no transit gateway leads to ${address}`;
    const guest = this.simulation.running({ address }).find(({ workspaceId }) => workspaces.includes(workspaceId));
    return guest && listensOn(this.simulation, guest, port) ? guest : `nothing listens on ${address}:${port}`;
  }
}
