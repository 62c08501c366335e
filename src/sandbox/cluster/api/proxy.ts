import { once } from 'node:events';
import { createServer, type IncomingMessage, STATUS_CODES } from 'node:http';
import { createServer as createTlsServer, type Server } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { messageOf } from '../../../errors.js';
import type { Balancing } from '../balancing.js';
import type { Blueprint } from '../blueprint.js';
import { apiPort, sshPort } from '../services.js';
import type { Cluster, Simulation } from '../state.js';
import { answer } from './handler.js';

function refuse(socket: Duplex, status: number, reason: string): void {
  socket.end(
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nContent-Length: ${Buffer.byteLength(reason)}\r\n\r\n${reason}`,
  );
}

function apiServer(simulation: Simulation, started: Cluster): Server {
  const { id, servingCertificate, blueprint } = started;
  const options = { ...servingCertificate, ca: blueprint.tls.clientCa, requestCert: true, rejectUnauthorized: false };
  return createTlsServer(options, (request, response) => {
    const [code, body] = answer(simulation, simulation.clusters.get(id) ?? started, request);
    const plain = typeof body === 'string';
    // One request a connection, so that each one passes through the balancer.
    response.writeHead(code, { 'content-type': plain ? 'text/plain' : 'application/json', connection: 'close' });
    response.end(plain ? body : JSON.stringify(body));
  });
}

/** An HTTP proxy on loopback that leads to the simulated clusters' APIs and SSH ports, and nowhere else. */
export async function startProxy(
  simulation: Simulation,
  balancing: Balancing,
): Promise<{ url: string; close(): Promise<void> }> {
  const apiServers = new WeakMap<Blueprint, Server>();
  const tunnels = new Set<Duplex>();

  function serverFor(host: string): (socket: Duplex) => void {
    balancing.checkMembers();
    const { guest, port } = balancing.connectAsUser(host, apiPort);
    const cluster = simulation.clusters.get(guest.clusterId);
    if (!cluster || port !== apiPort) throw new Error(`it leads to ${guest.address}:${port}, which is no API server`);
    const server = apiServers.get(cluster.blueprint) ?? apiServer(simulation, cluster);
    apiServers.set(cluster.blueprint, server);
    return (socket) => server.emit('connection', socket);
  }

  /** The simulated machines run no programs, so a server on loopback stands in for the bootstrap machine's. */
  function sshServerFor(host: string): (socket: Duplex) => void {
    balancing.checkMembers();
    const { guest, port } = balancing.connectAsUser(host, sshPort);
    if (guest.role !== 'bootstrap' || port !== sshPort)
      throw new Error(`it leads to ${guest.address}:${port}, not to the bootstrap machine's SSH`);
    const { sshServerPort } = simulation.account.faults;
    if (!sshServerPort)
      throw new Error('the simulated machines run no SSH server, and faults.json names no sshServerPort');
    return (socket) => {
      const server = connect(sshServerPort, '127.0.0.1').on('error', () => socket.destroy());
      socket
        .on('close', () => server.destroy())
        .pipe(server)
        .pipe(socket);
    };
  }

  function tunnel({ url: target = '' }: IncomingMessage, socket: Duplex, head: Buffer): void {
    tunnels.add(socket);
    socket.on('close', () => tunnels.delete(socket)).on('error', () => socket.destroy());
    const host = /^(api\.[a-z0-9.-]+):6443$/.exec(target)?.[1];
    const sshHost = /^([a-z0-9.-]+):22$/.exec(target)?.[1];
    if (!host && !sshHost) {
      refuse(socket, 403, 'The sandbox reaches only the API of its clusters.');
      return;
    }
    try {
      const serve = sshHost ? sshServerFor(sshHost) : serverFor(host ?? '');
      socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      if (head.length > 0) socket.unshift(head);
      serve(socket);
    } catch (error) {
      simulation.note(target, `a client could not connect: ${messageOf(error)}`);
      refuse(socket, 502, messageOf(error));
    }
  }

  const proxy = createServer((_request, response) => response.writeHead(403).end()).on('connect', tunnel);
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    async close() {
      for (const socket of tunnels) socket.destroy();
      proxy.closeAllConnections();
      await once(proxy.close(), 'close');
    },
  };
}
