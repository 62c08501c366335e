import type * as engine from '../resource.js';
import type { Values } from '../values.js';
import type { IbmSession } from './session.js';

export type Resource = engine.Resource<IbmSession>;
export type ResourceType = engine.ResourceType<IbmSession>;

/** A service's REST calls, made as one session. */
export class Api {
  constructor(
    private readonly send: (method: string, path: string, body?: object, accepts?: number[]) => Promise<Values>,
  ) {}

  get = (path: string): Promise<Values> => this.send('GET', path);
  post = (path: string, body: object, accepts?: number[]): Promise<Values> => this.send('POST', path, body, accepts);
  put = (path: string, body: object): Promise<Values> => this.send('PUT', path, body);
  patch = (path: string, body: object): Promise<Values> => this.send('PATCH', path, body);
  delete = (path: string, accepts?: number[]): Promise<Values> => this.send('DELETE', path, undefined, accepts);
}

export function api({ session }: Resource, service: string, query = ''): Api {
  return new Api(
    async (method, path, body) => (await session.call({ service, method, path: path + query, body })).json,
  );
}
