import { setMaxListeners } from 'node:events';
import { createSecureContext } from 'node:tls';
import pLimit from 'p-limit';
import { type Dispatcher, request } from 'undici';
import { ExitCode, InstallerError } from '../../errors.js';
import { dispatcherFor, reasonOf } from '../../http.js';
import type { Environment } from '../../surroundings.js';
import { minutes, type Pace, seconds } from '../../wait.js';
import type { Trust } from '../trust.js';
import { noAnswer, VcenterError } from './errors.js';

export interface Login {
  /** With its port, unless that is 443. */
  server: string;
  user: string;
  password: string;
}

export interface Connection extends Login, Pick<Pace, 'signal' | 'interval'> {
  trust: Trust;
  env: Environment;
}

export interface Request {
  method: 'GET' | 'POST' | 'DELETE';
  path: string;
  headers?: Record<string, string>;
  body?: string | undefined;
}

export interface Reply extends Pick<Dispatcher.ResponseData, 'statusCode' | 'headers'> {
  text: string;
}

/** What vCenter's front end answers while the service behind it restarts or is overloaded. */
const busyStatuses = [429, 502, 503, 504];
const mostCallsAtOnce = 8;
/** On macOS a Go program, such as the provider, takes no authorities from a file. */
const howToTrust =
  process.platform === 'darwin'
    ? "Trust its authority's certificate in the system's keychain, for Terraform, and name it as vsphere.caFile in installer.yaml."
    : "Name its authority's certificate as vsphere.caFile in installer.yaml, or add it to the system's trust store.";

/** HTTPS to one vCenter. */
export class Transport {
  readonly #dispatcher: Dispatcher;
  readonly #limit = pLimit(mostCallsAtOnce);
  #signal: AbortSignal;

  constructor(readonly connection: Connection) {
    const { env, trust, signal } = connection;
    // One context for all connections, since reading a system's authorities takes longer than a handshake.
    const tls = trust.insecure
      ? { rejectUnauthorized: false }
      : { rejectUnauthorized: true, secureContext: createSecureContext({ ca: trust.authorities }) };
    this.#dispatcher = dispatcherFor(env, tls);
    this.#signal = AbortSignal.any([signal]);
    setMaxListeners(0, this.#signal);
  }

  failure(call: string, cause: string, fault: string, objectId?: string): VcenterError {
    return new VcenterError(`vCenter ${this.connection.server}: ${call} failed: ${cause}`, fault, objectId);
  }

  async send(call: string, { path, ...options }: Request): Promise<Reply> {
    const reply = await this.#limit(async () => {
      const { statusCode, headers, body } = await request(`https://${this.connection.server}${path}`, {
        ...options,
        dispatcher: this.#dispatcher,
        signal: this.#signal,
        headersTimeout: minutes(2),
      });
      return { statusCode, headers, text: await body.text() };
    }).catch((error) => {
      this.#signal.throwIfAborted();
      const reason = reasonOf(error);
      throw /certificate/i.test(reason) ? this.#untrusted(reason) : this.#unreached(call, reason);
    });
    if (busyStatuses.includes(reply.statusCode)) throw this.failure(call, `status ${reply.statusCode}`, noAnswer);
    return reply;
  }

  /** `logOut` gets a moment even after an interrupt, since vCenter allows only so many sessions. */
  async close(logOut: () => Promise<unknown>): Promise<void> {
    this.#signal = AbortSignal.timeout(seconds(5));
    await logOut();
    await this.#dispatcher.destroy();
  }

  #unreached(call: string, reason: string): VcenterError {
    const { server } = this.connection;
    return new VcenterError(`vCenter ${server} did not answer ${call}: ${reason}`, noAnswer, undefined, {
      next: `Check that this machine can reach ${server}, and HTTPS_PROXY and NO_PROXY. Then run the same command again.`,
    });
  }

  #untrusted(reason: string): InstallerError {
    const { server } = this.connection;
    return new InstallerError(ExitCode.config, `The certificate of vCenter ${server} is not trusted: ${reason}`, {
      next: /altnames/.test(reason)
        ? 'Call the vCenter by a name that its certificate has.'
        : `${howToTrust} vCenter offers its own at https://${server}/certs/download.zip.`,
    });
  }
}
