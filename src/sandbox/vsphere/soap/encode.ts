import XMLBuilder from 'fast-xml-builder';
import type { Fault, Reference } from '../model.js';
import { envelopeNamespace } from './decode.js';
import { type Field, fieldsOf, isKnown, primitives, referenceType } from './schema.js';

/** Where any type may stand, a value other than text or an object with a `_type` comes with its field. */
export class Typed {
  constructor(
    readonly field: Pick<Field, 'type' | 'many'>,
    readonly value: unknown,
  ) {}
}

type Data = { _type?: string } & Record<string, unknown>;

const builder = new XMLBuilder({ ignoreAttributes: false, attributeNamePrefix: '@' });

function encodeAny(value: unknown): object {
  if (!(value instanceof Typed)) return encodeValue(value, (value as Data)._type ?? 'string', true);
  const { type, many } = value.field;
  if (!many) return encodeValue(value.value, type, true);
  return {
    '@xsi:type': `ArrayOf${type.charAt(0).toUpperCase()}${type.slice(1)}`,
    [type]: (value.value as unknown[]).map((item) => encodeValue(item, type, true)),
  };
}

function encodeValue(value: unknown, expected: string, namesType = false): object {
  if (expected === 'anyType') return encodeAny(value);
  const type = (value as Data)._type ?? expected;
  const named = (namesType || type !== expected) && { '@xsi:type': primitives.has(type) ? `xsd:${type}` : type };
  if (isKnown(type)) return { ...named, ...encodeFields(value as Data, fieldsOf(type)) };
  if (type !== referenceType) return { ...named, '#text': String(value) };
  return { '@type': (value as Reference).type, ...named, '#text': (value as Reference).value };
}

function encodeFields(data: Data, fields: Field[]): object {
  const present = fields.filter(({ name }) => data[name] !== undefined);
  return Object.fromEntries(
    present.map(({ name, type }) => [name, [data[name]].flat().map((value) => encodeValue(value, type))]),
  );
}

const envelope = (body: object): string =>
  `<?xml version="1.0" encoding="UTF-8"?>\n${builder.build({
    'soapenv:Envelope': {
      '@xmlns:soapenc': 'http://schemas.xmlsoap.org/soap/encoding/',
      '@xmlns:soapenv': envelopeNamespace,
      '@xmlns:xsd': 'http://www.w3.org/2001/XMLSchema',
      '@xmlns:xsi': 'http://www.w3.org/2001/XMLSchema-instance',
      'soapenv:Body': body,
    },
  })}`;

export const encodeResponse = (namespace: string, method: string, results: Field[], returnval: unknown): string =>
  envelope({ [`${method}Response`]: { '@xmlns': namespace, ...encodeFields({ returnval }, results) } });

export const encodeFault = ({ type, message, fields = {} }: Fault): string =>
  envelope({
    'soapenv:Fault': {
      faultcode: 'ServerFaultCode',
      faultstring: message,
      detail: { [`${type}Fault`]: { '@xmlns': 'urn:vim25', ...encodeValue(fields, type, true) } },
    },
  });
