import { type RequestListener, STATUS_CODES } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { TLSSocket } from 'node:tls';
import { getRequestListener } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Hono, type Next } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { messageOf } from '../../errors.js';
import type { Account } from '../account/account.js';
import type { ErrorBody } from './error-bodies.js';
import { ApiError, type App, type Call, type Env } from './http.js';

const readingPosts = new Set(['/identity/token', '/v3/resources/search']);
const heldPollMs = 20;

async function perform(c: Call, next: Next): Promise<void> {
  await next();
  const { account, delay } = c.var;
  if (!delay || c.error) return;
  await sleep(account.operations.durationMs(...delay), undefined, { ref: false });
  while (account.operations.isHeld(...delay) && !c.env.incoming.socket.destroyed) {
    await sleep(heldPollMs);
    account.faultFile.read();
  }
}

interface Dialect {
  /** The path that routes are matched against. */
  getPath?(request: Request): string;
  /** The path that faults are matched against, and whether the call only reads. */
  describe?(c: Call): Promise<{ path: string; reads: boolean }>;
}

const byPath = async ({ req: { path } }: Call) => ({ path, reads: readingPosts.has(path) });

export const listenerOf = (app: App): RequestListener =>
  getRequestListener(app.fetch, { overrideGlobalObjects: false });

/** An app that counts requests, injects the request faults and renders errors in one service's form. */
export function serviceApp(account: Account, errorBody: ErrorBody, { getPath, describe = byPath }: Dialect = {}): App {
  const app = new Hono<Env>({ getPath });
  // 501 is the one server error that no client retries or takes for a missing resource.
  app.onError((error, c) =>
    errorBody(c, error instanceof ApiError ? error : new ApiError(501, 'sandbox_error', messageOf(error))),
  );
  app.notFound((c) =>
    errorBody(c, new ApiError(501, 'not_implemented', `The sandbox does not serve ${c.req.method} ${c.req.path}`)),
  );
  app.use(async (c, next) => {
    c.set('account', account);
    const fault = account.receive({ method: c.req.method, ...(await describe(c)) });
    if (!fault || fault.perform) await perform(c, next);
    if (!fault) return;
    // Unsetting it keeps the headers of the performed call out of the fault's reply.
    c.res = undefined;
    if (fault.status === undefined) {
      const { socket } = c.env.incoming;
      if (socket instanceof TLSSocket) socket.destroy();
      else socket.resetAndDestroy();
      c.res = RESPONSE_ALREADY_SENT;
      return;
    }
    const reason = STATUS_CODES[fault.status] ?? 'Error';
    const code = reason.toLowerCase().replaceAll(' ', '_');
    c.res = errorBody(c, new ApiError(fault.status as ContentfulStatusCode, code, fault.message ?? reason));
    if (fault.retryAfter !== undefined) c.res.headers.set('Retry-After', String(fault.retryAfter));
  });
  return app;
}
