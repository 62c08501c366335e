import { fetch } from 'undici';
import type * as z from 'zod';
import { dispatcherFor, reasonOf } from '../http.js';
import { seconds } from '../wait.js';
import { loginIn } from './kubeconfig.js';

/** Short, because a balancer with no healthy member may accept a connection and never answer. */
const requestLimitMs = seconds(10);

export interface Kube {
  readonly server: string;
  readonly kubeconfig: string;
  /** Gives nothing for a 404, and throws for any other failure. */
  get<T>(path: string, schema: z.ZodType<T>, signal?: AbortSignal): Promise<T | undefined>;
  close(): Promise<void>;
}

export function connectKube(kubeconfig: string, env: Record<string, string | undefined>): Kube {
  const { server, tls } = loginIn(kubeconfig);
  const dispatcher = dispatcherFor(env, tls);

  async function get<T>(path: string, schema: z.ZodType<T>, signal?: AbortSignal): Promise<T | undefined> {
    const timeout = AbortSignal.timeout(requestLimitMs);
    try {
      const response = await fetch(`${server}${path}`, {
        dispatcher,
        headers: { accept: 'application/json' },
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
      throw new Error(`GET ${path}: ${reason}`, { cause: error });
    }
  }

  return { server, kubeconfig, get, close: () => dispatcher.destroy() };
}
