import { createServer as createTlsServer, type Server } from 'node:https';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { messageOf } from '../../../errors.js';
import type { Route } from '../../proxy.js';
import type { Blueprint } from '../blueprint.js';
import { apiPort, sshPort } from '../services.js';
import type { Cluster, Simulation } from '../state.js';
import { answer } from './handler.js';

function apiServer(simulation: Simulation, started: Cluster): Server {
  const { id, servingCertificate, blueprint } = started;
  const options = { ...servingCertificate, ca: blueprint.tls.clientCa, requestCert: true, rejectUnauthorized: false };
  return createTlsServer(options, async (request, response) => {
    const [code, body] = await answer(simulation, simulation.clusters.get(id) ?? started, request);
    const plain = typeof body === 'string';
    // One request a connection, so that each one passes through the balancer.
    response.writeHead(code, { 'content-type': plain ? 'text/plain' : 'application/json', connection: 'close' });
    response.end(plain ? body : JSON.stringify(body));
  });
}

/** Leads to the simulated clusters' APIs and SSH ports. */
export function clusterRoute(simulation: Simulation): Route {
  const apiServers = new WeakMap<Blueprint, Server>();

  function serverFor(host: string): (socket: Duplex) => void {
    const { guest, port } = simulation.connectAsUser(host, apiPort);
    const cluster = simulation.clusters.get(guest.clusterId);
    if (!cluster || port !== apiPort) throw new Error(`it leads to ${guest.address}:${port}, which is no API server`);
    const server = apiServers.getOrInsertComputed(cluster.blueprint, () => apiServer(simulation, cluster));
    return (socket) => server.emit('connection', socket);
  }

  /** The simulated machines run no programs, so a server on loopback stands in for the bootstrap machine's. */
  function sshServerFor(host: string): (socket: Duplex) => void {
    const { guest, port } = simulation.connectAsUser(host, sshPort);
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

  return (target) => {
    const host = /^(api\.[a-z0-9.-]+):6443$/.exec(target)?.[1];
    const sshHost = /^([a-z0-9.-]+):22$/.exec(target)?.[1];
    if (!host && !sshHost) return undefined;
    try {
      return sshHost ? sshServerFor(sshHost) : serverFor(host ?? '');
    } catch (error) {
      simulation.note(target, `a client could not connect: ${messageOf(error)}`);
      throw error;
    }
  };
}
