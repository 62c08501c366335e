// Transaction signatures, RFC 8945.
import { createHmac } from 'node:crypto';
import { classes, decodeName, encodeName, readMessage } from './wire.js';
import { canonical } from './zones.js';

export interface Key {
  name: string;
  /** Such as `hmac-sha256`. */
  algorithm: string;
  /** Base64. */
  secret: string;
}
export interface Signature {
  keyName: string;
  algorithm: string;
  signedAt: number;
  fudge: number;
  mac: Buffer;
  error: number;
}

export const tsigErrors = { BADSIG: 16, BADKEY: 17, BADTIME: 18 };
const [tsigType, usualFudge, md5Suffix] = [250, 300, '.sig-alg.reg.int'];

function number(value: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  bytes.writeUIntBE(value, 0, length);
  return bytes;
}
const sized = (bytes: Buffer): Buffer => Buffer.concat([number(bytes.length, 2), bytes]);
const seconds = (): number => Math.floor(Date.now() / 1000);
const classAndTtl = Buffer.concat([number(classes.ANY, 2), number(0, 4)]);

const algorithmAndTime = ({ algorithm, signedAt, fudge }: Omit<Signature, 'mac'>): Buffer =>
  Buffer.concat([
    encodeName(algorithm === 'hmac-md5' ? algorithm + md5Suffix : algorithm),
    number(signedAt, 6),
    number(fudge, 2),
  ]);

function macOf(unsigned: Buffer, signature: Omit<Signature, 'mac'>, secret: string, requestMac?: Buffer): Buffer {
  const variables = [encodeName(signature.keyName), classAndTtl, algorithmAndTime(signature)];
  const parts = [...(requestMac ? [sized(requestMac)] : []), unsigned, ...variables, number(signature.error, 2)];
  return createHmac(signature.algorithm.replace('hmac-', ''), Buffer.from(secret, 'base64'))
    .update(Buffer.concat([...parts, number(0, 2)]))
    .digest();
}

export function withSignature(unsigned: Buffer, signature: Signature): Buffer {
  const { keyName, mac, error } = signature;
  const data = [algorithmAndTime(signature), sized(mac), unsigned.subarray(0, 2), number(error, 2), number(0, 2)];
  const record = [encodeName(keyName), number(tsigType, 2), classAndTtl, sized(Buffer.concat(data))];
  const message = Buffer.concat([unsigned, ...record]);
  message.writeUInt16BE(unsigned.readUInt16BE(10) + 1, 10);
  return message;
}

/** Signs a request or, given the request's MAC, its reply. */
export function sign(unsigned: Buffer, key: Key, requestMac?: Buffer): { message: Buffer; mac: Buffer } {
  const fields = { keyName: key.name, algorithm: key.algorithm, signedAt: seconds(), fudge: usualFudge, error: 0 };
  const mac = macOf(unsigned, fields, key.secret, requestMac);
  return { message: withSignature(unsigned, { ...fields, mac }), mac };
}

/** The message's signature, and the message as it was before it was signed. */
export function signatureOf(bytes: Buffer): (Signature & { unsigned: Buffer }) | undefined {
  const { additionals } = readMessage(bytes);
  const record = additionals.at(-1);
  if (record?.type !== 'TSIG') return undefined;
  const { name, end } = decodeName(bytes, record.dataStart);
  const macEnd = end + 10 + bytes.readUInt16BE(end + 8);
  const unsigned = Buffer.from(bytes.subarray(0, record.start));
  unsigned.writeUInt16BE(bytes.readUInt16BE(macEnd), 0);
  unsigned.writeUInt16BE(additionals.length - 1, 10);
  return {
    keyName: record.name,
    algorithm: name.replace(md5Suffix, ''),
    signedAt: bytes.readUIntBE(end, 6),
    fudge: bytes.readUInt16BE(end + 6),
    mac: bytes.subarray(end + 10, macEnd),
    error: bytes.readUInt16BE(macEnd + 2),
    unsigned,
  };
}

/** What is wrong with the signature of a request or, given the request's MAC, of its reply. */
export function verify(bytes: Buffer, key: Key, requestMac?: Buffer): keyof typeof tsigErrors | undefined {
  const signature = signatureOf(bytes);
  if (signature?.keyName !== canonical(key.name) || signature.algorithm !== key.algorithm) return 'BADKEY';
  if (!macOf(signature.unsigned, signature, key.secret, requestMac).equals(signature.mac)) return 'BADSIG';
  return Math.abs(seconds() - signature.signedAt) > signature.fudge ? 'BADTIME' : undefined;
}
