import { randomUUID } from 'node:crypto';
import { getCookie } from 'hono/cookie';
import type { Account } from '../../account/account.js';
import { hex } from '../../account/identity.js';
import type { App, Call } from '../../cloud/http.js';
import { containerMethods } from '../methods/containers.js';
import { machineMethods } from '../methods/machines.js';
import { collectorMethods } from '../methods/property-collector.js';
import { searchMethods } from '../methods/search.js';
import { sessionMethods, singletons } from '../methods/sessions.js';
import { policyMethods, volumeMethods } from '../methods/storage.js';
import type { Fault, Reference } from '../model.js';
import { decodeFields, malformed, readEnvelope } from './decode.js';
import { encodeFault, encodeResponse } from './encode.js';
import { notAuthenticated, notFound, raise, unimplemented, VimFault } from './faults.js';
import type { Context, Methods, Session } from './method.js';
import { isA, signatureOf } from './schema.js';

interface Endpoint {
  namespace: string;
  methods: Methods;
}

const vim = { ...sessionMethods, ...collectorMethods, ...searchMethods, ...containerMethods, ...machineMethods };
const vsanNamespace = 'urn:vsan';
const vsanVersions = `<namespaces version="1.0"><namespace><name>${vsanNamespace}</name><version>8.0.0.2</version></namespace></namespaces>`;
const pbm = { namespace: 'urn:pbm', methods: policyMethods };
const endpoints: Record<string, Endpoint> = {
  '/sdk': { namespace: 'urn:vim25', methods: vim },
  '/pbm': pbm,
  '/pbm/sdk': pbm,
  '/vsanHealth': { namespace: vsanNamespace, methods: volumeMethods },
};
const cookieName = 'vmware_soap_session';
const xml = { 'Content-Type': 'text/xml; charset=utf-8' };

export const faultReply = (c: Call, fault: Fault): Response => c.body(encodeFault(fault), 500, xml);

/** Faults know a SOAP call by its path and method, such as `/sdk/CloneVM_Task`. Undefined for other calls. */
export async function describeSoap(c: Call): Promise<{ path: string; reads: boolean } | undefined> {
  const endpoint = endpoints[c.req.path];
  if (!endpoint) return undefined;
  const name = /Body[^>]*>\s*<(?:\w+:)?(\w+)/.exec(await c.req.text())?.[1] ?? '';
  return { path: `${c.req.path}/${name}`, reads: Boolean(endpoint.methods[name]?.reads) };
}

export function soapRoutes(app: App, account: Account): void {
  const sessions = new Map<string, Session>();

  function contextOf(c: Call, token: string, target: Reference): Context {
    const session = sessions.get(token);
    return {
      account,
      tables: account.tables,
      isLoggedIn: session !== undefined,
      session() {
        if (!session) throw new VimFault(notAuthenticated(target));
        return session;
      },
      logIn(userName) {
        const [issued, opened] = [hex(40), { key: randomUUID(), userName, views: new Map(), pages: new Map() }];
        sessions.set(issued, opened);
        c.header('Set-Cookie', `${cookieName}="${issued}"; Path=/; HttpOnly; Secure;`);
        return opened;
      },
      logOut: () => void sessions.delete(token),
    };
  }

  function answer(c: Call, { namespace, methods }: Endpoint, request: string): string {
    const { call, headers } = readEnvelope(request);
    const { name } = call;
    // Without a version vCenter speaks its oldest API, which lacks most of today's.
    const isVersioned = methods !== vim || /^"?urn:(vim25|vsan)\/\d/.test(c.req.header('soapaction') ?? '');
    // vSAN's API extends vCenter's, and its clients read their tasks in its namespace.
    const isUnderstood = call.namespace === namespace || (methods === vim && call.namespace === vsanNamespace);
    if (!isUnderstood || (!isVersioned && name !== 'RetrieveServiceContent')) {
      malformed(`Unable to resolve WSDL method name ${name} in ${call.namespace}`);
    }
    const method = (Object.hasOwn(methods, name) && methods[name]) || unimplemented(`the method ${name}`);
    const { parameters, results } = signatureOf(name);
    const values = decodeFields(call, parameters, name);
    const target = values._this as Reference;
    const inHeader = headers.find((header) => header.name === 'vcSessionCookie')?.text.replaceAll('"', '');
    const context = contextOf(c, (methods === policyMethods ? inHeader : getCookie(c, cookieName)) ?? '', target);
    if (!method.open) context.session();
    if (!isA(target.type, method.on)) {
      raise('MethodNotFound', `${target.type} has no method ${name}`, { receiver: target, method: name });
    }
    if (target.value !== (singletons[method.on] ?? target.value)) notFound(target);
    return encodeResponse(call.namespace ?? namespace, name, results, method.run(context, values as never));
  }

  app.get('/sdk/vsanServiceVersions.xml', (c) => c.body(vsanVersions, 200, xml));
  for (const [path, endpoint] of Object.entries(endpoints)) {
    app.post(path, async (c) => {
      try {
        return c.body(answer(c, endpoint, await c.req.text()), 200, xml);
      } catch (error) {
        if (error instanceof VimFault) return faultReply(c, error.fault);
        throw error;
      }
    });
  }
}
