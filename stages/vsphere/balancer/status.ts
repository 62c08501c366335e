import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { connectTo } from '../../../src/http.js';
import type { Environment } from '../../../src/surroundings.js';
import { seconds } from '../../../src/wait.js';
import { statusPort } from './haproxy.js';

export interface Backend {
  /** The `listen` section. */
  service: string;
  /** The label of the machine's host name. */
  machine: string;
  /** HAProxy's word: UP, DOWN, or MAINT for a name that does not resolve, each perhaps with more after it. */
  status: string;
}

/** What the balancer's status port shows. */
export async function backendsOf(
  env: Environment,
  address: string,
  cancel: AbortSignal,
  port = statusPort,
): Promise<Backend[]> {
  const signal = AbortSignal.any([cancel, AbortSignal.timeout(seconds(15))]);
  const socket = await connectTo(env, { host: address, port }, signal);
  try {
    const request = get({ host: address, port, path: '/;csv', signal, createConnection: () => socket });
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    const table = await text(response);
    if (!table.startsWith('# pxname,')) throw new Error(`port ${port} does not give HAProxy's status`);
    // No column up to the status can hold a comma.
    const [columns = [], ...rows] = table
      .trim()
      .split('\n')
      .map((line) => line.split(','));
    return rows
      .map((row) => ({ service: row[0] ?? '', machine: row[1] ?? '', status: row[columns.indexOf('status')] ?? '' }))
      .filter(({ machine }) => machine !== 'FRONTEND' && machine !== 'BACKEND');
  } finally {
    socket.destroy();
  }
}
