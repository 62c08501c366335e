import type { Socket } from 'node:net';
import { messageOf } from '../../errors.js';
import { type Calls, onLines, type Reply, type Request } from './channel.js';

/** The host's end of its clients' connections. They wait while the host starts, and go unanswered once it leaves. */
export class Control {
  private readonly clients = new Set<Socket>();
  private readonly early: (() => void)[] = [];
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
    const reply = `${JSON.stringify(answer(this.calls, request))}\n`;
    // The account writes its changes in a microtask, and the reply must come after that.
    queueMicrotask(() => socket.write(reply));
  }
}

function answer(calls: Calls, { call, options = {} }: Request): Reply {
  try {
    return { result: calls[call](options) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}
