import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { Account } from '../account/account.js';
import { respond } from './respond.js';
import { rcodes } from './update.js';

export interface NameServer {
  /** On loopback, for both UDP and TCP. */
  port: number;
  close(): void;
}

const [datagramLimit, streamLimit, headerLength] = [512, 65535, 12];

/** A message that cannot be read, or any while faults.json is invalid, gets a bare header. */
async function replyTo(account: Account, request: Buffer, limit: number): Promise<Buffer | undefined> {
  try {
    return respond(account, request, limit);
  } catch {
    if (request.length < headerLength) return undefined;
    const header = Buffer.concat([request.subarray(0, 4)], headerLength);
    header.writeUInt16BE(0x8000 | (request.readUInt16BE(2) & 0x7900) | rcodes.FORMERR, 2);
    return header;
  }
}

async function serveStream(account: Account, socket: Socket): Promise<void> {
  let unread = Buffer.alloc(0);
  for await (const chunk of socket) {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= 2 && unread.length >= 2 + unread.readUInt16BE()) {
      const end = 2 + unread.readUInt16BE();
      const reply = await replyTo(account, unread.subarray(2, end), streamLimit);
      if (!reply) return;
      socket.write(Buffer.concat([Buffer.from([reply.length >> 8, reply.length]), reply]));
      unread = unread.subarray(end);
    }
  }
}

/** Serves the account's zones. */
export async function startNameServer(account: Account): Promise<NameServer> {
  const streams = new Set<Socket>();
  const tcp = createServer((socket) => {
    streams.add(socket.on('close', () => streams.delete(socket)));
    serveStream(account, socket).catch(() => socket.destroy());
  });
  await once(tcp.listen(0, '127.0.0.1'), 'listening');
  const { port } = tcp.address() as AddressInfo;
  const udp = createSocket('udp4').on('message', async (request, sender) => {
    const reply = await replyTo(account, request, datagramLimit);
    if (reply) udp.send(reply, sender.port, sender.address);
  });
  function close(): void {
    for (const socket of streams) socket.destroy();
    tcp.close();
    udp.close();
  }
  try {
    await once(udp.bind(port, '127.0.0.1'), 'listening');
    return { port, close };
  } catch (error) {
    close();
    // A port that is free for TCP may be taken for UDP.
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return startNameServer(account);
    throw error;
  }
}
