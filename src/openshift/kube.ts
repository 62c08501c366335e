import { fetch } from 'undici';
import type * as z from 'zod';
import { dispatcherFor, reasonOf } from '../http.js';
import type { Environment } from '../surroundings.js';
import { seconds } from '../wait.js';
import { loginIn } from './kubeconfig.js';

/** Short, because a balancer with no healthy member may accept a connection and never answer. */
const requestLimitMs = seconds(10);

export interface Kube {
  readonly server: string;
  readonly kubeconfig: string;
  /** Gives nothing for a 404, and throws for any other failure. */
  get<T>(path: string, schema: z.ZodType<T>, signal?: AbortSignal): Promise<T | undefined>;
  /** The same for replacing an object, which fails if it has changed since it was read. */
  put<T>(path: string, object: object, schema: z.ZodType<T>, signal?: AbortSignal): Promise<T | undefined>;
  close(): Promise<void>;
}

export function connectKube(kubeconfig: string, env: Environment): Kube {
  const { server, tls } = loginIn(kubeconfig);
  const dispatcher = dispatcherFor(env, tls);

  async function request<T>(
    path: string,
    object: object | undefined,
    schema: z.ZodType<T>,
    signal?: AbortSignal,
  ): Promise<T | undefined> {
    const method = object ? 'PUT' : 'GET';
    const timeout = AbortSignal.timeout(requestLimitMs);
    try {
      const response = await fetch(`${server}${path}`, {
        dispatcher,
        method,
        headers: { accept: 'application/json', ...(object && { 'content-type': 'application/json' }) },
        body: object && JSON.stringify(object),
        redirect: 'error',
        signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
      });
      const body = await response.text();
      if (response.status === 404) return undefined;
      if (!response.ok) throw new Error(`HTTP ${response.status} ${response.statusText}`);
      const { data, error } = schema.safeParse(JSON.parse(body));
      if (error) throw new Error(`the answer has an unexpected ${error.issues[0]?.path.join('.') || 'form'}`);
      return data;
    } catch (error) {
      const reason = timeout.aborted ? `no answer in ${requestLimitMs / 1000}s` : reasonOf(error);
      throw new Error(`${method} ${path}: ${reason}`, { cause: error });
    }
  }

  return {
    server,
    kubeconfig,
    get: (path, schema, signal) => request(path, undefined, schema, signal),
    put: request,
    close: () => dispatcher.destroy(),
  };
}
