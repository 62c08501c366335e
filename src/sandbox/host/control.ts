import type { Socket } from 'node:net';
import { messageOf } from '../../errors.js';
import { type Calls, onLines, type Reply, type Request } from './channel.js';

/** The host's end of its clients' connections. They wait while the host starts, and go unanswered once it leaves. */
export class Control {
  private readonly clients = new Set<Socket>();
  private readonly early: (() => void)[] = [];
  private lastReply = Promise.resolve();
  private calls: Calls | undefined;

  accept(socket: Socket): void {
    this.clients.add(socket);
    socket.on('close', () => this.clients.delete(socket));
    onLines<Request>(socket, (request) => this.receive(socket, request));
  }

  open(calls: Calls): void {
    this.calls = calls;
    for (const resume of this.early.splice(0)) resume();
  }

  refuseAll(): void {
    this.calls = undefined;
  }

  hasClients(): boolean {
    return this.clients.size > 0;
  }

  private receive(socket: Socket, request: Request): void {
    if (!this.calls) {
      this.early.push(() => this.receive(socket, request));
      return;
    }
    const { calls } = this;
    // Replies keep the order of the requests, and follow the microtask in which the account writes its changes.
    this.lastReply = this.lastReply
      .then(() => answer(calls, request))
      .then((reply) => void socket.write(`${JSON.stringify(reply)}\n`));
  }
}

async function answer(calls: Calls, { call, options = {} }: Request): Promise<Reply> {
  try {
    return { result: await calls[call](options) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}
