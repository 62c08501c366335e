import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import type { Duplex } from 'node:stream';

/** Lends a port on loopback whose first client is joined to `remote`, for a program that cannot use our proxy itself. */
export async function throughRelay<T>(remote: Duplex, use: (port: number) => Promise<T>): Promise<T> {
  // The program sees the connection end, and says so.
  remote.on('error', () => remote.destroy());
  const server = createServer((client) => {
    server.close();
    client.on('error', () => remote.destroy());
    remote.on('close', () => client.end());
    if (remote.destroyed) client.end();
    else client.pipe(remote).pipe(client);
  });
  try {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return await use((server.address() as AddressInfo).port);
  } finally {
    server.close();
    remote.destroy();
  }
}
