import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { on, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import packet, { type Answer, type DecodedPacket } from 'dns-packet';
import { backOffMs } from '../calls.js';
import { ExitCode, InstallerError, messageOf } from '../errors.js';
import type { Endpoint } from '../surroundings.js';
import { seconds } from '../wait.js';
import type { RecordType } from './records.js';

export interface DnsServer {
  /** As the settings have it. */
  name: string;
  endpoint: Endpoint;
  /** A resolver looks names up for us. Any other server must answer from its own zones. */
  isResolver: boolean;
  signal: AbortSignal;
  interval(milliseconds: number): number;
}

/** dns-packet's types leave out the response code. */
type Reply = DecodedPacket & { rcode?: string };

const attempts = 4;
const repeatMs = seconds(2);
const limitMs = seconds(10);

/** A server that is loading a zone fails for a moment. */
async function exchange(server: DnsServer, name: string, type: RecordType | 'SOA'): Promise<Reply> {
  for (let attempt = 1; ; attempt++) {
    const reply = await exchangeOnce(server, name, type);
    if (reply.rcode !== 'SERVFAIL' || attempt === attempts) return reply;
    await sleep(server.interval(backOffMs(attempt)), undefined, { signal: server.signal });
  }
}

async function exchangeOnce(server: DnsServer, name: string, type: RecordType | 'SOA'): Promise<Reply> {
  const id = randomInt(0x10000);
  const flags = server.isResolver ? packet.RECURSION_DESIRED : 0;
  const query = packet.encode({ type: 'query', id, flags, questions: [{ name, type }] });
  const limit = AbortSignal.timeout(limitMs);
  const signal = AbortSignal.any([server.signal, limit]);
  const socket = createSocket('udp4');
  let repeating: NodeJS.Timeout | undefined;
  try {
    socket.connect(server.endpoint.port, server.endpoint.host);
    await once(socket, 'connect', { signal });
    socket.send(query);
    repeating = setInterval(() => socket.send(query), repeatMs);
    for await (const [message] of on(socket, 'message', { signal })) {
      const reply = packet.decode(message);
      if (reply.id === id) return reply;
    }
    throw new Error('the socket closed');
  } catch (cause) {
    server.signal.throwIfAborted();
    const reason = limit.aborted ? 'timed out' : messageOf(cause);
    throw new InstallerError(ExitCode.infrastructure, `The DNS server ${server.name} does not answer: ${reason}`, {
      cause,
    });
  } finally {
    clearInterval(repeating);
    socket.close();
  }
}

/** The server's word that it holds no zone with a name in it. */
const disowns = ({ rcode, flag_aa }: Reply, { isResolver }: DnsServer): boolean =>
  rcode === 'REFUSED' || (!isResolver && !flag_aa && isAnswer(rcode));

const isAnswer = (rcode: string | undefined): boolean => rcode === 'NOERROR' || rcode === 'NXDOMAIN';

function checked(reply: Reply, server: DnsServer, name: string): Reply {
  const failure = (exitCode: ExitCode, what: string): InstallerError =>
    new InstallerError(exitCode, `The DNS server ${server.name} ${what} ${name}`);
  if (disowns(reply, server))
    throw failure(ExitCode.config, server.isResolver ? 'refuses to look up' : 'holds no zone for');
  if (!isAnswer(reply.rcode)) throw failure(ExitCode.infrastructure, `answers ${reply.rcode} for`);
  if (reply.flag_tc) throw failure(ExitCode.infrastructure, 'has more records than fit in one answer for');
  return reply;
}

function textOf(answer: Answer): string[] {
  if (answer.type === 'TXT') return [[answer.data].flat().join('')];
  return answer.type === 'A' || answer.type === 'PTR' ? [answer.data.toLowerCase()] : [];
}

/** What a name holds, sorted. A resolver follows an alias. From any other server it comes as `CNAME target`. */
export async function lookUp(server: DnsServer, name: string, type: RecordType): Promise<string[]> {
  const { answers = [] } = checked(await exchange(server, name, type), server, name);
  const [first] = answers;
  if (first?.type === 'CNAME' && !server.isResolver) return [`CNAME ${first.data}`];
  return answers
    .filter((answer) => answer.type === type)
    .flatMap(textOf)
    .sort();
}

/** The closest zone that holds a name, whether or not the name exists. Nothing if the server has none. */
export async function zoneOf(server: DnsServer, name: string): Promise<string | undefined> {
  const reply = await exchange(server, name, 'SOA');
  if (disowns(reply, server)) return undefined;
  const { answers = [], authorities = [] } = checked(reply, server, name);
  // What follows an alias is about its target. An alias is never the top of a zone.
  if (answers[0]?.type === 'CNAME') return zoneOf(server, parentOf(name));
  return [...answers, ...authorities].find(({ type }) => type === 'SOA')?.name.toLowerCase();
}

export const parentOf = (name: string): string => name.split('.').slice(1).join('.');
