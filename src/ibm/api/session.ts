import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type AuthenticatorInterface, IamTokenManager } from 'ibm-cloud-sdk-core';
import { decodeJwt } from 'jose';
import * as z from 'zod';
import { backOffMs, parseReply } from '../../calls.js';
import { ExitCode, InstallerError } from '../../errors.js';
import { httpsAgentFor } from '../../proxy.js';
import { minutes } from '../../wait.js';
import type { Endpoints } from '../endpoints.js';
import { hasStatus, IbmError, toIbmError } from './errors.js';

/** IBM's SDKs would read the proxy variables by rules of their own. */
const routeTo = (url: string) => ({ proxy: false, httpsAgent: httpsAgentFor(process.env, url) });

export interface Connection {
  apiKey: string;
  endpoints: Endpoints;
  signal: AbortSignal;
  /** Scales the pauses between attempts. */
  interval(milliseconds: number): number;
}

export interface CallOptions<T> {
  /** For a create: runs before it is sent again, since the lost attempt may have worked. A result ends the call. */
  recover?: () => Promise<T | undefined>;
  /** Refusals that are expected to pass, and how many attempts they deserve. */
  patience?: { statuses: number[]; attempts: number };
}

const usualAttempts = 7;
const claims = z.object({ account: z.object({ bss: z.string() }) });

/** What all clients share: the token, time-outs, retries and the wording of failures. */
export class Session {
  readonly iamUrl: string;
  readonly #connection: Connection;
  readonly #limits: { signal: AbortSignal; timeout: number };
  #tokens: IamTokenManager;

  constructor(connection: Connection) {
    this.#connection = connection;
    this.#limits = { signal: AbortSignal.any([connection.signal]), timeout: minutes(2) };
    setMaxListeners(0, this.#limits.signal);
    this.iamUrl = this.endpoint('IBMCLOUD_IAM_API_ENDPOINT', 'https://iam.cloud.ibm.com');
    this.#tokens = this.#newTokens();
  }

  endpoint(variable: keyof Endpoints, real: string): string {
    return this.#connection.endpoints[variable] ?? real;
  }

  /** Options for a client's constructor. Unlike `newInstance`, a constructor reads no credential files. */
  clientOptions(serviceUrl: string) {
    const authenticator: AuthenticatorInterface = {
      authenticationType: () => 'iam',
      authenticate: async (request) => {
        request.headers = { ...request.headers, Authorization: `Bearer ${await this.#token()}` };
      },
    };
    return { serviceUrl, authenticator, ...routeTo(serviceUrl), ...this.#limits };
  }

  async accountId(): Promise<string> {
    return claims.parse(decodeJwt(await this.#token())).account.bss;
  }

  /** The IAM ID of the user or service ID that the API key belongs to. */
  async callerId(): Promise<string> {
    return z.object({ iam_id: z.string() }).parse(decodeJwt(await this.#token())).iam_id;
  }

  /** Sends a request until it is answered or the attempts run out, and checks the reply's shape. */
  async call<T>(
    service: string,
    call: string,
    reply: z.ZodType<T>,
    send: () => Promise<{ result: unknown }>,
    { recover, patience }: CallOptions<T> = {},
  ): Promise<T> {
    for (let attempt = 1, faults = 0; ; attempt++) {
      const tokens = this.#tokens;
      try {
        return parseReply(`${service}: ${call}`, reply, (await send()).result);
      } catch (error) {
        this.#limits.signal.throwIfAborted();
        if (error instanceof InstallerError) throw error;
        const failure = toIbmError(service, call, error);
        const tokenRefused = failure.status === 401 && attempt < 3;
        const expected = patience && hasStatus(failure, ...patience.statuses) && attempt < patience.attempts;
        if (!tokenRefused && !expected && !(failure.passing && ++faults < usualAttempts)) throw failure;
        if (tokenRefused && tokens === this.#tokens) this.#tokens = this.#newTokens();
        await this.#pause(attempt, failure);
      }
      const recovered = await recover?.();
      if (recovered !== undefined) return recovered;
    }
  }

  #pause(attempt: number, failure: IbmError): Promise<void> {
    const delayMs = Math.min(Math.max(failure.retryAfterMs ?? 0, backOffMs(attempt)), minutes(2));
    return sleep(this.#connection.interval(delayMs), undefined, { signal: this.#limits.signal });
  }

  #newTokens(): IamTokenManager {
    return new IamTokenManager({
      apikey: this.#connection.apiKey,
      url: this.iamUrl,
      ...routeTo(this.iamUrl),
      ...this.#limits,
    });
  }

  async #token(): Promise<string> {
    try {
      return await this.call('IAM', 'log in', z.string(), async () => ({ result: await this.#tokens.getToken() }));
    } catch (error) {
      if (!(error instanceof IbmError)) throw error;
      // Without its status, so that no caller takes IAM's answer for that of the service it was calling.
      throw new InstallerError(ExitCode.infrastructure, error.message.replaceAll(this.#connection.apiKey, '***'), {
        next: error.passing || error.status === 501 ? undefined : 'Check the API key.',
      });
    }
  }
}
