import semver from 'semver';
import { getSetCookies, Headers } from 'undici';
import * as z from 'zod';
import { parseReply } from '../../calls.js';
import { ExitCode, InstallerError } from '../../errors.js';
import { isFault } from './errors.js';
import { loginRefused, Session } from './session.js';
import type { Reply, Transport } from './transport.js';
import {
  type Elements,
  element,
  envelope,
  type Fault,
  parseXml,
  type Ref,
  ref,
  soapFault,
  text,
  toXml,
} from './xml.js';

/** One of vCenter's SOAP endpoints. All of them go by the session of `vim`. */
export interface Service {
  path: string;
  namespace: string;
  version: string;
}

const oldestRelease = '7.0.2';
export const vim: Service = { path: '/sdk', namespace: 'vim25', version: `${oldestRelease}.0` };
const cookieName = 'vmware_soap_session';

const serviceContent = z.object({
  rootFolder: ref,
  propertyCollector: ref,
  viewManager: ref,
  about: z.object({ fullName: text, apiVersion: text, apiType: text }),
  sessionManager: ref,
  authorizationManager: ref,
  searchIndex: ref,
});

/** The calls of one login. */
export interface Caller {
  content: z.infer<typeof serviceContent>;
  /** The session's key, and the user's name as vCenter spells it. */
  session: { key: string; userName: string };
  call<T>(target: Ref, method: string, args: Elements, result: z.ZodType<T>, service?: Service): Promise<T>;
  failure(call: string, fault: Fault): Error;
}

export type Soap = Session<Caller>;

export const nothing = z.unknown();

export const soapSession = (transport: Transport): Soap =>
  new Session(
    transport.connection,
    () => logIn(transport),
    ({ call, content }) => call(content.sessionManager, 'Logout', {}, nothing),
  );

async function logIn(transport: Transport): Promise<Caller> {
  const { connection } = transport;
  let cookie: string | undefined;
  const failure: Caller['failure'] = (call, { message, type, objectId }) =>
    transport.failure(call, message, type, objectId);

  const call: Caller['call'] = async (target, method, args, result, { path, namespace, version } = vim) => {
    const request = { [method]: { '@xmlns': `urn:${namespace}`, _this: toXml(target), ...args } };
    const reply = await transport.send(method, {
      method: 'POST',
      path,
      headers: {
        'content-type': 'text/xml; charset="utf-8"',
        soapaction: `urn:${namespace}/${version}`,
        ...(cookie && { cookie: `${cookieName}=${cookie}` }),
      },
      // The storage policy service does not see cookies.
      body: envelope(request, namespace === 'pbm' ? { vcSessionCookie: cookie?.replaceAll('"', '') } : undefined),
    });
    cookie = cookieIn(reply) ?? cookie;
    const body = bodyOf(reply);
    const what = `vCenter ${connection.server}: ${method}`;
    if (!body) throw transport.failure(method, `status ${reply.statusCode}, and the reply is not SOAP`, 'NotSoap');
    if (body.Fault) throw failure(method, parseReply(what, soapFault, body.Fault));
    const response = z.object({ [`${method}Response`]: z.unknown().nonoptional() });
    const [answer] = Object.values(parseReply(what, response, body));
    return parseReply(what, result, element({ returnval: nothing.optional() }).parse(answer).returnval);
  };

  const instance = { type: 'ServiceInstance', id: 'ServiceInstance' };
  const content = await call(instance, 'RetrieveServiceContent', {}, serviceContent);
  refuseUnsupported(connection.server, content.about);
  const credentials = { userName: connection.user, password: connection.password };
  const session = await call(
    content.sessionManager,
    'Login',
    credentials,
    z.object({ key: text, userName: text }),
  ).catch((error) => {
    if (isFault(error, 'InvalidLogin')) throw loginRefused(connection, 'the user or the password is wrong');
    throw isFault(error, 'NoPermission') ? loginRefused(connection, 'the user has no permissions there') : error;
  });
  return { content, session, call, failure };
}

const soapReply = z.object({ Envelope: z.object({ Body: z.record(z.string(), z.unknown()) }) });

function bodyOf(reply: Reply): Record<string, unknown> | undefined {
  try {
    return soapReply.parse(parseXml(reply.text)).Envelope.Body;
  } catch {
    return undefined;
  }
}

function cookieIn({ headers }: Reply): string | undefined {
  const lines = [headers['set-cookie'] ?? []].flat().map((line): [string, string] => ['set-cookie', line]);
  return getSetCookies(new Headers(lines)).find(({ name }) => name === cookieName)?.value;
}

function refuseUnsupported(server: string, { fullName, apiVersion, apiType }: Caller['content']['about']): void {
  if (apiType === 'VirtualCenter' && semver.gte(semver.coerce(apiVersion) ?? '0.0.0', oldestRelease)) return;
  const message = `${server} is ${fullName}, and OpenShift needs a vCenter of 7.0 Update 2 or later`;
  throw new InstallerError(ExitCode.config, message);
}
