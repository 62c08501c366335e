import { createConnection, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { ExitCode, InstallerError } from '../../errors.js';
import type { Existing, InventoryItem } from '../account/account.js';
import type { SiteAccess } from '../vsphere/access.js';
import type { ExistingSite } from '../vsphere/existing.js';

/** How to reach a running sandbox. */
export interface Access {
  pid: number;
  apiKey: string;
  /** Keyed by the provider's `IBMCLOUD_*_ENDPOINT` variables. */
  endpoints: Record<string, string>;
  proxyUrl: string;
  speed: number;
  terraformEnv: Record<string, string>;
  /** Holds an executable `openshift-install` that runs the stand-in. */
  binDir: string;
  /** A scratch cache for Terraform. It goes when the host does. */
  cacheDir: string;
  /** Set once the account has a vSphere site. */
  site?: SiteAccess | undefined;
}

export interface AttachOptions {
  /** Becomes the host's speed. Without it a running host keeps its own, and a new one takes 1000. */
  speed?: number | undefined;
  existing?: Existing | undefined;
  existingSite?: ExistingSite | undefined;
}

/** What a host answers. Requests and replies are JSON, one a line, in order. */
export interface Calls {
  attach(options: AttachOptions): Promise<Access>;
  inventory(): InventoryItem[];
  requestCounts(): Record<string, number>;
  /** Answers with the host's process ID. */
  stop(): number;
}
export interface Request {
  call: keyof Calls;
  options?: AttachOptions;
}
export type Reply = { result: unknown } | { error: string };

export class HostGone extends InstallerError {
  constructor() {
    super(ExitCode.other, 'The sandbox has stopped', { next: 'Run the command again' });
  }
}

/** Undefined if no host listens there. */
export function dial(path: string): Promise<Socket | undefined> {
  return new Promise((resolve, reject) => {
    const socket = createConnection(path, () => resolve(socket));
    socket.on('error', (error: NodeJS.ErrnoException) =>
      ['ENOENT', 'ECONNREFUSED', 'ECONNRESET'].includes(error.code ?? '') ? resolve(undefined) : reject(error),
    );
  });
}

export function onLines<T>(socket: Socket, receive: (message: T) => void): void {
  createInterface({ input: socket })
    .on('line', (line) => receive(JSON.parse(line) as T))
    .on('error', () => socket.destroy());
}

/** The client's end of a connection to a host. */
export class Channel {
  readonly closed: Promise<void>;
  private readonly waiting: ((reply: Reply) => void)[] = [];

  constructor(readonly socket: Socket) {
    this.closed = new Promise((resolve) => socket.once('close', () => resolve()));
    onLines<Reply>(socket, (reply) => this.waiting.shift()?.(reply));
  }

  async ask<C extends keyof Calls>(call: C, options?: Request['options']): Promise<Awaited<ReturnType<Calls[C]>>> {
    const answered = new Promise<Reply>((resolve) => this.waiting.push(resolve));
    this.socket.write(`${JSON.stringify({ call, options })}\n`);
    const reply = await Promise.race([answered, this.closed]);
    if (!reply) throw new HostGone();
    if ('error' in reply) throw new InstallerError(ExitCode.other, `The sandbox refused: ${reply.error}`);
    return reply.result as Awaited<ReturnType<Calls[C]>>;
  }
}
