import packet from 'dns-packet';

interface Decoder<T> {
  decode: ((buffer: Buffer, offset: number) => T) & { bytes: number };
}
/** Parts of dns-packet that its type declarations leave out. */
const parts = packet as unknown as {
  name: Decoder<string> & { encode(name: string): Buffer };
  question: Decoder<packet.Question>;
  record(type: string): Decoder<string | Buffer[]>;
};

export const classes = { IN: 1, NONE: 254, ANY: 255 };
const typeNames: Record<number, string> = { 1: 'A', 5: 'CNAME', 12: 'PTR', 16: 'TXT', 250: 'TSIG', 255: 'ANY' };

export interface WireRecord {
  name: string;
  type: string;
  class: number;
  ttl: number;
  /** Where the record and its data begin in the message. */
  start: number;
  dataStart: number;
  dataLength: number;
}
export interface Message {
  bytes: Buffer;
  id: number;
  flags: number;
  questions: packet.Question[];
  /** In an update, the prerequisites. */
  answers: WireRecord[];
  /** In an update, the changes. */
  authorities: WireRecord[];
  additionals: WireRecord[];
}

export const encodeName = (name: string): Buffer => parts.name.encode(name.toLowerCase());

export function decodeName(bytes: Buffer, offset: number): { name: string; end: number } {
  const name = parts.name.decode(bytes, offset);
  return { name: name.toLowerCase(), end: offset + parts.name.decode.bytes };
}

/** Leaves the records' data alone: `packet.decode` misreads the empty records by which an update deletes. */
export function readMessage(bytes: Buffer): Message {
  let offset = 12;
  const section = <T>(countAt: number, read: () => T): T[] => Array.from({ length: bytes.readUInt16BE(countAt) }, read);
  function question(): packet.Question {
    const asked = parts.question.decode(bytes, offset);
    offset += parts.question.decode.bytes;
    return asked;
  }
  function record(): WireRecord {
    const start = offset;
    const { name, end } = decodeName(bytes, start);
    const [type, dataLength] = [bytes.readUInt16BE(end), bytes.readUInt16BE(end + 8)];
    offset = end + 10 + dataLength;
    const header = { name, type: typeNames[type] ?? `TYPE${type}`, class: bytes.readUInt16BE(end + 2) };
    return { ...header, ttl: bytes.readUInt32BE(end + 4), start, dataStart: end + 10, dataLength };
  }
  const message = {
    bytes,
    id: bytes.readUInt16BE(0),
    flags: bytes.readUInt16BE(2),
    questions: section(4, question),
    answers: section(6, record),
    authorities: section(8, record),
    additionals: section(10, record),
  };
  if (offset !== bytes.length) throw new Error('The DNS message does not end with its last record');
  return message;
}

/** The address, name or text of an A, CNAME, PTR or TXT record. */
export function dataOf({ bytes }: Message, { type, dataStart }: WireRecord): string {
  const data = parts.record(type).decode(bytes, dataStart - 2);
  return typeof data === 'string' ? data.toLowerCase() : Buffer.concat(data).toString();
}
