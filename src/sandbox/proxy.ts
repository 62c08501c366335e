import { once } from 'node:events';
import { createServer, type IncomingMessage, STATUS_CODES } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { messageOf } from '../errors.js';

/** What serves a `host:port`. Undefined if it is not this route's, and throws if it is but cannot be reached. */
export type Route = (target: string) => ((socket: Duplex) => void) | undefined;

export interface ConnectProxy {
  url: string;
  /** Routes are tried in the order in which they were added. */
  add(route: Route): void;
  close(): Promise<void>;
}

function refuse(socket: Duplex, status: number, reason: string): void {
  socket.end(
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nContent-Length: ${Buffer.byteLength(reason)}\r\n\r\n${reason}`,
  );
}

/** An HTTP proxy on loopback that leads to what the sandbox simulates, and nowhere else. */
export async function startProxy(): Promise<ConnectProxy> {
  const routes: Route[] = [];
  const tunnels = new Set<Duplex>();

  function tunnel({ url: target = '' }: IncomingMessage, socket: Duplex, head: Buffer): void {
    tunnels.add(socket);
    socket.on('close', () => tunnels.delete(socket)).on('error', () => socket.destroy());
    try {
      const serve = routes.reduce<ReturnType<Route>>((found, route) => found ?? route(target), undefined);
      if (!serve) {
        refuse(socket, 403, 'The sandbox reaches only what it simulates.');
        return;
      }
      socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      if (head.length > 0) socket.unshift(head);
      serve(socket);
    } catch (error) {
      refuse(socket, 502, messageOf(error));
    }
  }

  const proxy = createServer((_request, response) => response.writeHead(403).end()).on('connect', tunnel);
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    add: (route) => void routes.push(route),
    async close() {
      for (const socket of tunnels) socket.destroy();
      proxy.closeAllConnections();
      await once(proxy.close(), 'close');
    },
  };
}
