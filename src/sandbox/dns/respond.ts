import packet, { type Answer, type Question } from 'dns-packet';
import type { Account } from '../account/account.js';
import { sandboxSecrets } from '../vsphere/access.js';
import { sign, signatureOf, tsigErrors, verify, withSignature } from './tsig.js';
import { type Rcode, rcodes, updateZone } from './update.js';
import { type Message, readMessage } from './wire.js';
import { answersTo, canonical, recordsAt, zoneOf } from './zones.js';

interface Outcome {
  rcode: Rcode;
  flags?: number;
  answers?: Answer[];
  authorities?: Answer[];
}

const [opcodeMask, queryOpcode, updateOpcode] = [0xf << 11, 0, 5 << 11];
const negativeTtl = 60;

function lookUp(account: Account, question: Question): Outcome {
  const name = canonical(question.name);
  const zone = account.tables.zones.get(zoneOf(account.tables, name) ?? '');
  if (!zone) return { rcode: 'REFUSED' };
  const timers = { refresh: 3600, retry: 600, expire: 604800, minimum: negativeTtl };
  const data = { mname: `ns.${zone.id}`, rname: `hostmaster.${zone.id}`, serial: zone.serial, ...timers };
  const soa: Answer = { type: 'SOA', name: zone.id, ttl: negativeTtl, data };
  const flags = packet.AUTHORITATIVE_ANSWER | packet.RECURSION_AVAILABLE;
  if (name === zone.id && question.type === 'SOA') return { rcode: 'NOERROR', flags, answers: [soa] };
  const answers = answersTo(account, name, question.type).map(
    ({ name, type, ttl, data }): Answer =>
      type === 'TXT' ? { name, type, ttl, data: data.match(/.{1,255}/gs) ?? [''] } : { name, type, ttl, data },
  );
  if (answers.length > 0) return { rcode: 'NOERROR', flags, answers };
  return { rcode: recordsAt(account, name) ? 'NOERROR' : 'NXDOMAIN', flags, authorities: [soa] };
}

function perform(account: Account, message: Message, isSigned: boolean): Outcome {
  const [question, another] = message.questions;
  if (!question || another) return { rcode: 'FORMERR' };
  const opcode = message.flags & opcodeMask;
  if (opcode === queryOpcode) return lookUp(account, question);
  return { rcode: opcode === updateOpcode ? updateZone(account.tables, message, isSigned) : 'NOTIMP' };
}

/** Undefined if a fault loses the reply. */
function withFaults(account: Account, message: Message, isSigned: boolean): Outcome | undefined {
  const isUpdate = (message.flags & opcodeMask) === updateOpcode;
  const name = canonical((message.authorities[0] ?? message.questions[0])?.name ?? '');
  const path = `/dns/${isUpdate ? 'update' : 'query'}/${name}`;
  const fault = account.receive({ method: isUpdate ? 'POST' : 'GET', path, reads: !isUpdate });
  const outcome = !fault || fault.perform ? perform(account, message, isSigned) : undefined;
  if (!fault) return outcome;
  return fault.status === undefined ? undefined : { rcode: fault.status < 500 ? 'REFUSED' : 'SERVFAIL' };
}

function encode({ id, flags: asked, questions }: Message, { rcode, flags = 0, ...records }: Outcome): Buffer {
  const echoed = asked & (opcodeMask | packet.RECURSION_DESIRED);
  return packet.encode({ type: 'response', id, flags: echoed | flags | rcodes[rcode], questions, ...records });
}

/** The reply to a message, if it gets one. One that is longer than `limit` is marked as truncated. */
export function respond(account: Account, bytes: Buffer, limit: number): Buffer | undefined {
  const message = readMessage(bytes);
  const signature = signatureOf(bytes);
  const known = signature && account.tables.updateKeys.get(signature.keyName);
  const key = known && { name: known.id, algorithm: known.algorithm, secret: sandboxSecrets.DNS_UPDATE_KEYSECRET };
  const flaw = key ? verify(bytes, key) : 'BADKEY';
  if (signature && flaw) {
    const refusal = { ...signature, mac: Buffer.alloc(0), error: tsigErrors[flaw] };
    return withSignature(encode(message, { rcode: 'NOTAUTH' }), refusal);
  }
  const outcome = withFaults(account, message, key !== undefined);
  if (!outcome) return undefined;
  const finish = (reply: Buffer): Buffer => (key ? sign(reply, key, signature?.mac).message : reply);
  const whole = finish(encode(message, outcome));
  if (whole.length <= limit) return whole;
  return finish(encode(message, { rcode: outcome.rcode, flags: (outcome.flags ?? 0) | packet.TRUNCATED_RESPONSE }));
}
