import { readFileSync } from 'node:fs';
import { STATUS_CODES } from 'node:http';
import { type Dispatcher, ProxyAgent, request } from 'undici';
import { isLoopback, Session } from '../session.js';
import { at, textAt, type Value, type Values } from '../values.js';
import { silence } from '../wording.js';
import { bodyOf, each, envelope, type Ref, ref, refAt, text } from './soap.js';

export const MINUTE_MS = 60_000;
const TASK_POLL_MS = 500;
const TRUE = ['true', '1', 't'];

export class NotFound extends Error {}

/** For `catch`: turns an object that is not there into undefined. */
export function unlessGone(error: unknown): undefined {
  if (!(error instanceof NotFound)) throw error;
}

export class VsphereSession extends Session {
  private readonly dispatcher = this.throughProxy();
  private content: Value | undefined;
  private cookie = '';
  private token = '';

  async logIn(): Promise<void> {
    const [userName, password] = [textAt(this.settings, 'user'), textAt(this.settings, 'password')];
    this.content = await this.call('RetrieveServiceContent', ref('ServiceInstance', 'ServiceInstance'));
    await this.call('Login', this.service('sessionManager'), { userName, password });
    const authorization = `Basic ${Buffer.from(`${userName}:${password}`).toString('base64')}`;
    this.token = String(await this.rest('POST', '/session', undefined, { authorization }));
  }

  service(name: string): Ref {
    return refAt(this.content, name);
  }

  async call(method: string, target: Ref, parameters: object = {}): Promise<Value | undefined> {
    const headers = {
      'content-type': 'text/xml; charset="utf-8"',
      soapaction: 'urn:vim25/8.0.3.0',
      cookie: this.cookie,
    };
    const answer = await this.send('POST', '/sdk', headers, envelope(method, { _this: target, ...parameters }));
    if (answer.status !== 200 && answer.status !== 500) throw new Error(`POST "/sdk": ${answer.statusLine}`);
    this.cookie = answer.cookie ?? this.cookie;
    const body = bodyOf(answer.text);
    if (answer.status === 200) return at(body, `${method}Response.returnval`);
    const isGone = at(body, 'Fault.detail.ManagedObjectNotFoundFault') !== undefined;
    throw new (isGone ? NotFound : Error)(`ServerFaultCode: ${text(body, 'Fault.faultstring')}`);
  }

  async properties(object: Ref, ...pathSet: string[]): Promise<Values> {
    const found = await this.call('RetrievePropertiesEx', this.service('propertyCollector'), {
      specSet: { propSet: { type: object['@type'], pathSet }, objectSet: { obj: object, skip: false } },
      options: '',
    });
    return Object.fromEntries(each(found, 'objects.propSet').map((it) => [text(it, 'name'), at(it, 'val') ?? null]));
  }

  /** Starts a task and gives its result. */
  async task(method: string, target: Ref, parameters = {}, minutes = Number(this.settings.api_timeout)) {
    const task = refAt(await this.call(method, target, parameters));
    let info: Value | undefined;
    const isOver = async (): Promise<boolean> => {
      ({ info } = await this.properties(task, 'info'));
      return ['success', 'error'].includes(text(info, 'state'));
    };
    if (!(await this.poll(isOver, Date.now() + minutes * MINUTE_MS, TASK_POLL_MS))) {
      throw new Error('context deadline exceeded');
    }
    if (text(info, 'state') === 'error') throw new Error(text(info, 'error.localizedMessage'));
    return at(info, 'result');
  }

  async rest(method: string, path: string, body?: object, login = {}): Promise<Value | undefined> {
    const headers = { 'content-type': 'application/json', 'vmware-api-session-id': this.token, ...login };
    const answer = await this.send(method, `/rest/com/vmware/cis${path}`, headers, body && JSON.stringify(body));
    if (answer.status < 300) return answer.text ? (JSON.parse(answer.text) as Values).value : undefined;
    if (answer.status === 400) throw new Error(`${answer.statusLine}: ${answer.text}`);
    throw new (answer.status === 404 ? NotFound : Error)(`${method} ${answer.url}: ${answer.statusLine}`);
  }

  /** Like the real provider, it never tries again. */
  private async send(method: string, path: string, given: Record<string, string>, body: string | undefined) {
    const url = `https://${textAt(this.settings, 'vsphere_server')}${path}`;
    const headers = Object.fromEntries(Object.entries(given).filter(([, value]) => value));
    try {
      const response = await request(url, { method, headers, body, dispatcher: this.dispatcher, signal: this.stopped });
      const { statusCode: status } = response;
      const cookie = /vmware_soap_session=[^;]+/.exec(String(response.headers['set-cookie']))?.[0];
      return { url, status, statusLine: `${status} ${STATUS_CODES[status]}`, cookie, text: await response.body.text() };
    } catch (cause) {
      throw new Error(silence(method, url, cause), { cause });
    }
  }

  private throughProxy(): Dispatcher {
    const { HTTPS_PROXY: uri = '', SSL_CERT_FILE: caFile } = this.surroundings.env;
    if (!URL.canParse(uri) || !isLoopback(new URL(uri).hostname)) {
      throw new Error("HTTPS_PROXY is not on loopback, and the sandbox's provider never calls a real vCenter");
    }
    const rejectUnauthorized = !TRUE.includes(textAt(this.settings, 'allow_unverified_ssl').toLowerCase());
    const agent = new ProxyAgent({ uri, requestTls: { rejectUnauthorized, ca: caFile && readFileSync(caFile) } });
    this.stopped.addEventListener('abort', () => void agent.destroy());
    return agent;
  }
}
