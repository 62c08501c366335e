import { STATUS_CODES } from 'node:http';
import { textAt, type Values } from '../values.js';

// The real provider gives Terraform no status, only text, and each of its clients words a failure in its own way.

interface Sent {
  service: string;
  method: string;
  path: string;
}

/** The statuses for which the Power client has a type. */
const DECLARED = [400, 401, 403, 404, 409, 410, 422, 500];

function powerRefusal(call: string, status: number, body: string): string {
  if (DECLARED.includes(status)) return `${call}[${status}] ${body}`;
  if (status === 429) return 'error: Rate Limited. Please try again later';
  const undeclared = `${call} (status ${status}): {}`;
  if (status < 500) return undeclared;
  return `error: ${undeclared} The server has encountered an unexpected error and is unable to fulfill the request`;
}

function storageRefusal(status: number, body: string): string {
  const element = (name: string) => new RegExp(`<${name}>([^<]*)<`).exec(body)?.[1];
  return `${element('Code') ?? STATUS_CODES[status]}: ${element('Message') ?? ''}\n\tstatus code: ${status}`;
}

/** IBM's Go SDKs keep the body's first message, without its code or the status. */
function sdkMessage(status: number, body: string): string {
  const json = body.startsWith('{') ? (JSON.parse(body) as Values) : {};
  const said = ['errors.0.message', 'error', 'message', 'errorMessage'].map((path) => textAt(json, path));
  return said.find(Boolean) ?? STATUS_CODES[status] ?? '';
}

export function refusal({ service, method, path }: Sent, status: number, body: string): string {
  const call = `${method} ${path.split('?')[0]}`;
  if (service === 'PI_API') return powerRefusal(`[${call}]`, status, body);
  if (service === 'COS') return storageRefusal(status, body);
  return `${call} failed: ${sdkMessage(status, body)}`;
}
