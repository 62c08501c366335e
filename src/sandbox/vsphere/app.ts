import type { Account } from '../account/account.js';
import type { ErrorBody } from '../cloud/error-bodies.js';
import type { App, Call } from '../cloud/http.js';
import { serviceApp } from '../cloud/serving.js';
import { describeSoap, faultReply, soapRoutes } from './soap/endpoints.js';
import { notAuthenticated } from './soap/faults.js';
import { taggingRoutes } from './tagging.js';
import { rootFolderId } from './tree.js';

const restErrors: Record<string, string> = { bad_field: 'invalid_argument', bad_request: 'invalid_argument' };

const errorBody: ErrorBody = (c, { status, code, message }) => {
  if (c.req.path.startsWith('/rest/')) {
    const type = `com.vmware.vapi.std.errors.${status === 401 ? 'unauthenticated' : (restErrors[code] ?? code)}`;
    return c.json({ type, value: { messages: [{ args: [], default_message: message, id: type }] } }, status);
  }
  if (status === 401) return faultReply(c, notAuthenticated({ type: 'Folder', value: rootFolderId }));
  if (status === 500) return faultReply(c, { type: 'SystemError', message, fields: { reason: message } });
  // Other statuses come from the reverse proxy in front of the SOAP services.
  return c.text(message, status);
};

/** Faults know a REST action by its path and name, such as `.../tag-association/id:ID/attach`. */
function describeRest(c: Call): { path: string; reads: boolean } {
  const action = c.req.query('~action');
  const path = action ? `${c.req.path}/${action}` : c.req.path;
  return { path, reads: /\/(session|list-[a-z-]+)$/.test(path) };
}

export function vcenterApp(account: Account): App {
  const app = serviceApp(account, errorBody, { describe: async (c) => (await describeSoap(c)) ?? describeRest(c) });
  soapRoutes(app, account);
  taggingRoutes(app, account);
  return app;
}
