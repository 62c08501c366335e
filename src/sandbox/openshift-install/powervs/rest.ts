import { decodeJwt } from 'jose/jwt/decode';
import { silence } from '../../provider/wording.js';

export type Endpoints = Partial<Record<string, string>>;

export type Service =
  | 'IAM_API'
  | 'RESOURCE_CONTROLLER_API'
  | 'RESOURCE_MANAGEMENT_API'
  | 'PI_API'
  | 'IS_NG_API'
  | 'CIS_API'
  | 'PRIVATE_DNS_API'
  | 'COS';

export class RestError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export interface Call {
  method?: string;
  query?: Record<string, string>;
  headers?: Record<string, string>;
  /** An object is sent as JSON. */
  body?: object | string;
}

/** There is no default: the real host names must never be called. */
export function endpointOf(endpoints: Endpoints, service: Service): string {
  const variable = `IBMCLOUD_${service}_ENDPOINT`;
  const endpoint = endpoints[variable];
  if (!endpoint) throw new Error(`${variable} is not set: this program works only against the sandbox's cloud`);
  return endpoint;
}

/** IBM Cloud's REST APIs, as OpenShift's own programs call them with one API key. */
export class Rest {
  private constructor(
    private readonly endpoints: Endpoints,
    private readonly token: string,
    readonly accountId: string,
  ) {}

  static async login(endpoints: Endpoints, apikey: string): Promise<Rest> {
    const { access_token: token } = await send<{ access_token: string }>(
      new URL(`${endpointOf(endpoints, 'IAM_API')}/identity/token`),
      {
        method: 'POST',
        body: new URLSearchParams({ grant_type: 'urn:ibm:params:oauth:grant-type:apikey', apikey }),
      },
    );
    const { account } = decodeJwt<{ account: { bss: string } }>(token);
    return new Rest(endpoints, token, account.bss);
  }

  call<T>(service: Service, path: string, { body, method = body ? 'POST' : 'GET', ...call }: Call = {}): Promise<T> {
    const url = new URL(endpointOf(this.endpoints, service) + path);
    const versioned: Call['query'] = service === 'IS_NG_API' ? { version: '2026-04-14', generation: '2' } : {};
    url.search = String(new URLSearchParams({ ...versioned, ...call.query }));
    const json = typeof body === 'object';
    return send(url, {
      method,
      headers: {
        authorization: `Bearer ${this.token}`,
        ...(json && { 'content-type': 'application/json' }),
        ...call.headers,
      },
      body: json ? JSON.stringify(body) : body,
    });
  }

  /** Every page of a VPC or resource controller list, whose items are under `key`. */
  async list<T>(service: Service, path: string, key: string, query: Record<string, string> = {}): Promise<T[]> {
    const page = await this.call<Record<string, T[]> & { next?: { href: string }; next_url?: string }>(service, path, {
      query,
    });
    const start = new URLSearchParams((page.next?.href ?? page.next_url)?.split('?')[1]).get('start');
    return [...(page[key] ?? []), ...(start ? await this.list<T>(service, path, key, { ...query, start }) : [])];
  }
}

async function send<T>(url: URL, request: RequestInit): Promise<T> {
  const response = await fetch(url, request).catch((error: Error) => {
    throw new Error(silence(request.method ?? 'GET', url.href, error.cause ?? error));
  });
  const text = await response.text();
  if (!response.ok) {
    throw new RestError(response.status, `${request.method} ${url.pathname}: ${response.status} ${text}`);
  }
  return text && response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : (text as T);
}
