import { decodeJwt } from 'jose';
import pLimit, { type LimitFunction } from 'p-limit';
import { request } from 'undici';
import { Session } from '../session.js';
import { at, textAt, type Values } from '../values.js';
import { silence } from '../wording.js';
import { refusal } from './wording.js';

export interface Call {
  /** The middle of the service's `IBMCLOUD_*_ENDPOINT` variable. */
  service: string;
  method: string;
  path: string;
  headers?: Record<string, string>;
  /** Sent as JSON, unless it is text. */
  body?: object | string | undefined;
  /** The successes that the client knows, if it does not take them all. */
  accepts?: number[] | undefined;
}
export interface Answer {
  text: string;
  json: Values;
  headers: Record<string, string | string[] | undefined>;
}

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** For `catch`: turns these statuses into undefined. */
export const unless =
  (...statuses: number[]) =>
  (error: unknown): undefined => {
    if (error instanceof ApiError && statuses.includes(error.status)) return undefined;
    throw error;
  };

const LONGEST_RETRY_MS = 5000;

interface Login {
  token: string;
  account: string;
  renewAt: number;
}

/** No other session shares its token or its mutexes. */
export class IbmSession extends Session {
  private login: Promise<Login> | undefined;
  private readonly mutexes = new Map<string, LimitFunction>();

  async call(call: Call): Promise<Answer> {
    const { token } = await this.loggedIn();
    return this.retried({ ...call, headers: { authorization: `Bearer ${token}`, ...call.headers } });
  }

  async account(): Promise<string> {
    return (await this.loggedIn()).account;
  }

  exclusively<T>(key: string, work: () => Promise<T>): Promise<T> {
    const mutex = this.mutexes.getOrInsertComputed(key, () => pLimit(1));
    return mutex(work);
  }

  private async loggedIn(): Promise<Login> {
    const current = this.login;
    const login = await current?.catch(() => undefined);
    if (login && Date.now() < login.renewAt) return login;
    if (!this.login || this.login === current) this.login = this.logIn();
    return this.login;
  }

  private async logIn(): Promise<Login> {
    const apikey = textAt(this.settings, 'ibmcloud_api_key');
    if (!apikey) throw new Error('No API key: set IC_API_KEY or IBMCLOUD_API_KEY');
    const form = { grant_type: 'urn:ibm:params:oauth:grant-type:apikey', apikey, response_type: 'cloud_iam' };
    const { json } = await this.retried({
      service: 'IAM_API',
      method: 'POST',
      path: '/identity/token',
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
      body: new URLSearchParams(form).toString(),
    });
    const token = textAt(json, 'access_token');
    const renewAt = Date.now() + 0.8 * 1000 * Number(at(json, 'expires_in'));
    return { token, account: textAt(decodeJwt<Values>(token) as Values, 'account.bss'), renewAt };
  }

  private async retried(call: Call): Promise<Answer> {
    const variable = `IBMCLOUD_${call.service}_ENDPOINT`;
    const endpoint = this.surroundings.env[variable];
    if (!endpoint) throw new Error(`${variable} is not set, and the sandbox's provider never calls IBM Cloud`);
    // The Power client alone never tries again.
    const retries = call.service === 'PI_API' ? 0 : Number(this.settings.max_retries) || 10;
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.send(endpoint, call);
      } catch (error) {
        this.stopped.throwIfAborted();
        if (attempt >= retries || !isPassing(error)) throw error;
        await this.pause(Math.min(1000 * 2 ** attempt, LONGEST_RETRY_MS));
      }
    }
  }

  private async send(endpoint: string, call: Call): Promise<Answer> {
    const { method, path, headers, body, accepts } = call;
    const unanswered = (cause: unknown): never => {
      throw new Error(silence(method, endpoint + path, cause), { cause });
    };
    const isJson = typeof body === 'object';
    const response = await request(endpoint + path, {
      method,
      headers: { accept: 'application/json', ...(isJson && { 'content-type': 'application/json' }), ...headers },
      body: isJson ? JSON.stringify(body) : body,
      signal: this.stopped,
    }).catch(unanswered);
    const { statusCode: status } = response;
    const text = await response.body.text().catch(unanswered);
    if (accepts ? !accepts.includes(status) : status >= 300) {
      throw new ApiError(status, refusal(call, status, text));
    }
    const hasJson = text !== '' && String(response.headers['content-type']).includes('json');
    return { text, json: hasJson ? (JSON.parse(text) as Values) : {}, headers: response.headers };
  }
}

function isPassing(error: unknown): boolean {
  return !(error instanceof ApiError) || error.status === 429 || (error.status >= 500 && error.status !== 501);
}
