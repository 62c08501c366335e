import XMLBuilder from 'fast-xml-builder';
import { XMLParser } from 'fast-xml-parser';
import { at, isRecord, textAt, type Value, type Values } from '../values.js';

// Messages stay as the parser gives them, so that a device can be sent back with its order and types intact.

const attributes = { ignoreAttributes: false, attributeNamePrefix: '@' };
const builder = new XMLBuilder(attributes);
const parser = new XMLParser({
  ...attributes,
  parseTagValue: false,
  trimValues: false,
  htmlEntities: true,
  transformTagName: (name) => name.replace(/.*:/, ''),
});

export const envelope = (method: string, parameters: object): string =>
  builder.build({
    Envelope: {
      '@xmlns': 'http://schemas.xmlsoap.org/soap/envelope/',
      '@xmlns:xsi': 'http://www.w3.org/2001/XMLSchema-instance',
      '@xmlns:xsd': 'http://www.w3.org/2001/XMLSchema',
      Body: { [method]: { '@xmlns': 'urn:vim25', ...parameters } },
    },
  });

export const bodyOf = (xml: string): Value | undefined => at(parser.parse(xml) as Values, 'Envelope.Body');

/** A managed object reference. */
export type Ref = { '@type': string; '#text': string };
export const ref = (type: string, id: string): Ref => ({ '@type': type, '#text': id });

export function text(value: Value | undefined, path?: string): string {
  const element = path ? at(value, path) : value;
  return isRecord(element) ? textAt(element, '#text') : String(element ?? '');
}

export function refAt(value: Value | undefined, path?: string): Ref {
  const element = path ? at(value, path) : value;
  return ref(textAt(element, '@type'), text(element));
}

/** A repeated element, which the parser makes a list only if it occurs twice. */
export const each = (value: Value | undefined, path: string): Value[] => [at(value, path) ?? []].flat();

export const typed = (type: string, fields: object): object => ({ '@xsi:type': type, ...fields });
export const typeOf = (value: Value | undefined): string => textAt(value, '@xsi:type');
