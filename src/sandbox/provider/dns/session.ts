import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import dnsPacket, { type Answer, type Packet, type RecordType } from 'dns-packet';
import { type Key, sign, verify } from '../../dns/tsig.js';
import { isLoopback, Session } from '../session.js';
import { textAt } from '../values.js';

const TIMEOUT_MS = 2000;
const UPDATE = 5 << 11;
const RCODE_BITS = 0xf;
const RCODES = [
  'NOERROR',
  'FORMERR',
  'SERVFAIL',
  'NXDOMAIN',
  'NOTIMP',
  'REFUSED',
  'YXDOMAIN',
  'YXRRSET',
  'NXRRSET',
  'NOTAUTH',
  'NOTZONE',
];

const rcodeOf = (reply: Buffer): string | undefined => RCODES[reply.readUInt16BE(2) & RCODE_BITS];

function expectRcode(reply: Buffer, ...expected: string[]): void {
  const rcode = rcodeOf(reply) ?? '';
  if (!expected.includes(rcode)) throw new Error(`${RCODES.indexOf(rcode)} (${rcode})`);
}

export class DnsSession extends Session {
  /** An ordinary query, which a wildcard can answer. */
  async query(name: string, type: RecordType): Promise<Answer[]> {
    const reply = await this.exchange({ questions: [{ name, type }] });
    expectRcode(reply, 'NOERROR', 'NXDOMAIN');
    const { answers = [], flag_tc: isTruncated } = dnsPacket.decode(reply);
    if (isTruncated) throw new Error("The sandbox's provider does not implement answers that need TCP");
    return answers;
  }

  async update(zone: string, changes: Answer[]): Promise<void> {
    const packet: Packet = { flags: UPDATE, questions: [{ name: zone, type: 'SOA' }], authorities: changes };
    expectRcode(await this.exchange(packet), 'NOERROR');
  }

  private get key(): Key | undefined {
    const setting = (name: string): string => textAt(this.settings, `key_${name}`);
    return setting('name')
      ? { name: setting('name'), algorithm: setting('algorithm'), secret: setting('secret') }
      : undefined;
  }

  /** Queries are signed too, so a wrong secret already fails a read. */
  private async exchange(packet: Packet): Promise<Buffer> {
    const { key } = this;
    const message = dnsPacket.encode({ ...packet, id: randomInt(2 ** 16) });
    const signed = key && sign(message, key);
    const reply = await this.retried(signed?.message ?? message);
    // The real provider's library takes NOTAUTH, which also answers a zone that the server lacks, for a bad key.
    if (signed && rcodeOf(reply) === 'NOTAUTH') throw new Error('dns: bad authentication');
    if (signed && verify(reply, key, signed.mac)) throw new Error('dns: bad signature');
    return reply;
  }

  private async retried(message: Buffer): Promise<Buffer> {
    const [host, port] = [textAt(this.settings, 'server'), Number(this.settings.port)];
    if (!host) throw new Error('update server is not set');
    const { dnsPort } = this.surroundings;
    const localPort = dnsPort ? dnsPort(`${host}:${port}`) : isLoopback(host) && port;
    if (!localPort) throw new Error(`read udp ${host}:${port}: i/o timeout`);
    for (let attempt = 0; attempt < Math.max(1, Number(this.settings.retries)); attempt++) {
      const reply = await this.send(message, dnsPort ? '127.0.0.1' : host, localPort);
      if (reply && rcodeOf(reply) !== 'SERVFAIL') return reply;
    }
    throw new Error('unable to complete DNS exchange');
  }

  /** Undefined if no answer came in time. */
  private async send(message: Buffer, host: string, port: number): Promise<Buffer | undefined> {
    this.stopped.throwIfAborted();
    const [socket, signal] = [createSocket('udp4'), AbortSignal.timeout(TIMEOUT_MS)];
    try {
      socket.connect(port, host, () => socket.send(message));
      return (await once(socket, 'message', { signal }))[0];
    } catch (cause) {
      if (!signal.aborted) throw new Error(`read udp ${host}:${port}: read: connection refused`, { cause });
    } finally {
      socket.close();
    }
  }
}
