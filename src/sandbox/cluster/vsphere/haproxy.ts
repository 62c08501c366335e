import ipaddr from 'ipaddr.js';
import { contains } from '../../account/cidr.js';
import { canonical, recordsAt, resolve } from '../../dns/zones.js';
import { passesCheck } from '../services.js';
import { type Reached, Unreachable } from '../state.js';
import { type Listener, parseHaproxyConfig, type Server } from './haproxy-config.js';
import type { Guest, Simulation } from './simulation.js';

/** The first columns of HAProxy's statistics, whose order never changes. */
const columns =
  'pxname,svname,qcur,qmax,scur,smax,slim,stot,bin,bout,dreq,dresp,ereq,econ,eresp,wretr,wredis,status,weight,act,bck'.split(
    ',',
  );

type Standing = { status: 'UP' | 'no check' | 'DOWN' | 'MAINT (resolution)'; answer: Guest | string };

/** One running HAProxy. Its checks take no time, so a server is down as soon as it stops answering. */
export class Haproxy {
  private readonly listeners: Listener[];
  /** The last answer for each server that is listed by name. */
  private readonly answers = new Map<Server, { address: string; expiresAt?: number }>();
  private turn = 0;

  constructor(
    private readonly simulation: Simulation,
    private readonly address: string,
    config: string,
  ) {
    this.listeners = parseHaproxyConfig(config);
    this.resolveNames();
  }

  /** Only "no such name" takes an address away, and only after the resolvers' hold time. */
  resolveNames(): void {
    const { account } = this.simulation;
    for (const server of this.listeners.flatMap(({ servers }) => servers)) {
      if (!server.resolvers?.nameServers.some((each) => account.tables.nameServers.get(each))) continue;
      const last = this.answers.get(server);
      const [address] = resolve(account, server.host);
      if (address) this.answers.set(server, { address });
      else if (last && !recordsAt(account, canonical(server.host))) {
        const { resolve: period, nx } = server.resolvers.seconds;
        last.expiresAt ??= Date.now() + this.simulation.ms(period + nx);
      }
    }
  }

  /** Throws unless it takes a connection from that client. */
  accept(client: string, port: number): Listener {
    const listener = this.listeners.find(
      ({ bind }) => bind?.port === port && ['', '*', '0.0.0.0', this.address].includes(bind.address),
    );
    if (!listener) throw new Unreachable(`the balancer does not listen on ${this.address}:${port}`);
    const admits = (acl: string) => listener.acls.get(acl)?.some((cidr) => contains(cidr, `${client}/32`));
    if (!listener.required.every(admits)) throw new Unreachable(`the balancer rejects ${client} on port ${port}`);
    return listener;
  }

  forward(client: string, port: number): Reached<Guest> {
    const listener = this.accept(client, port);
    if (listener.mode !== 'tcp' && port !== 80)
      throw new Unreachable(`${listener.name} expects plain HTTP on port ${port}`);
    const servers = listener.servers.map((server) => ({ ...server, ...this.standingOf(listener, server) }));
    const usable = servers.filter(({ status }) => status === 'UP' || status === 'no check');
    const active = usable.filter(({ backup }) => !backup);
    const pool = active.length > 0 ? active : usable.slice(0, listener.allBackups ? undefined : 1);
    const chosen = pool[(listener.balance === 'source' ? Number(client.split('.').at(-1)) : this.turn++) % pool.length];
    if (!chosen) {
      const problems = servers.flatMap(({ status, answer }) => (status === 'DOWN' ? answer : []));
      throw new Unreachable(
        `${listener.name} has no server that is up (${problems.join('; ') || 'none has an address'})`,
      );
    }
    if (typeof chosen.answer === 'string') throw new Unreachable(chosen.answer);
    return { guest: chosen.answer, port: chosen.port };
  }

  statistics(): string {
    const line = (cells: Record<string, string | number>) => `${columns.map((name) => cells[name] ?? '').join(',')},\n`;
    const lines = this.listeners.flatMap((listener) => {
      const pxname = listener.name;
      const servers = listener.servers.map((server) => {
        const { status } = this.standingOf(listener, server);
        return {
          pxname,
          svname: server.name,
          status,
          weight: 1,
          act: Number(!server.backup),
          bck: Number(server.backup),
        };
      });
      const up = servers.length === 0 || servers.some(({ status }) => status === 'UP' || status === 'no check');
      return [
        { pxname, svname: 'FRONTEND', status: 'OPEN' },
        ...servers,
        { pxname, svname: 'BACKEND', status: up ? 'UP' : 'DOWN' },
      ];
    });
    return `# ${columns.join(',')},\n${lines.map(line).join('')}`;
  }

  private addressOf(server: Server): string | undefined {
    if (ipaddr.IPv4.isValidFourPartDecimal(server.host)) return server.host;
    const { address, expiresAt = Infinity } = this.answers.get(server) ?? {};
    return Date.now() < expiresAt ? address : undefined;
  }

  private standingOf({ checkPath }: Listener, server: Server): Standing {
    const { host, port, check, checkSsl } = server;
    const address = this.addressOf(server);
    if (!address) return { status: 'MAINT (resolution)', answer: `${host} does not resolve` };
    const answer = this.simulation.network.guestAt(address, port);
    if (!check) return { status: 'no check', answer };
    if (typeof answer === 'string') return { status: 'DOWN', answer };
    const type = checkPath ? (checkSsl ? 'https' : 'http') : 'tcp';
    return passesCheck({ type, urlPath: checkPath }, port)
      ? { status: 'UP', answer }
      : { status: 'DOWN', answer: `${address}:${port} fails the ${type} check of ${checkPath}` };
  }
}
