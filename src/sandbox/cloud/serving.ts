import { STATUS_CODES } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Hono, type Next } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { messageOf } from '../../errors.js';
import type { Account } from '../account/account.js';
import { matches } from '../account/faults.js';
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

/** An app that counts requests, injects the request faults and renders errors in one service's form. */
export function serviceApp(account: Account, errorBody: ErrorBody): App {
  const app = new Hono<Env>();
  // 501 is the one server error that no client retries or takes for a missing resource.
  app.onError((error, c) =>
    errorBody(c, error instanceof ApiError ? error : new ApiError(501, 'sandbox_error', messageOf(error))),
  );
  app.notFound((c) =>
    errorBody(c, new ApiError(501, 'not_implemented', `The sandbox does not serve ${c.req.method} ${c.req.path}`)),
  );
  app.use(async (c, next) => {
    const { method, path } = c.req;
    const counted = readingPosts.has(path) ? 'GET' : method;
    account.requests[counted] = (account.requests[counted] ?? 0) + 1;
    account.refresh();
    c.set('account', account);
    const fault = account.faultFile.last.requests.find(
      (entry) => (entry.method ?? method) === method && matches(entry.path, path) && account.faultFile.strikes(entry),
    );
    if (!fault || fault.perform) await perform(c, next);
    if (!fault) return;
    // Unsetting it keeps the headers of the performed call out of the fault's reply.
    c.res = undefined;
    if (fault.status === undefined) {
      c.env.incoming.socket.resetAndDestroy();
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
