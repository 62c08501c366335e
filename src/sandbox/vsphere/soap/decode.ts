import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { raise, unimplemented } from './faults.js';
import { type Field, fieldsOf, isA, isKnown, primitives, referenceType, valuesOf } from './schema.js';

export interface Element {
  name: string;
  namespace: string | undefined;
  /** Its `xsi:type`, without a prefix. */
  declaredType: string | undefined;
  attributes: Record<string, string>;
  children: Element[];
  text: string;
}
type Node = { ':@'?: Record<string, string>; '#text'?: string } & Record<string, unknown>;

const instanceNamespace = 'http://www.w3.org/2001/XMLSchema-instance';
export const envelopeNamespace = 'http://schemas.xmlsoap.org/soap/envelope/';

const parser = new XMLParser({
  ...{ preserveOrder: true, ignoreAttributes: false, attributeNamePrefix: '', ignoreDeclaration: true },
  ...{ parseTagValue: false, trimValues: false, htmlEntities: true },
});

export const malformed = (message: string): never => raise('InvalidRequest', message);

/** `scope` has the attributes of the enclosing elements, for their namespaces. */
function elementsIn(nodes: Node[], outerScope: Record<string, string>): Element[] {
  return nodes.flatMap(({ ':@': attributes = {}, '#text': _text, ...content }) =>
    Object.entries(content as Record<string, Node[]>).map(([tag, inner]) => {
      const scope = { ...outerScope, ...attributes };
      const [name = '', prefix] = tag.split(':').reverse();
      const typeAttribute = Object.keys(attributes).find(
        (key) => key.endsWith(':type') && scope[`xmlns:${key.split(':')[0]}`] === instanceNamespace,
      );
      return {
        name,
        namespace: scope[prefix ? `xmlns:${prefix}` : 'xmlns'],
        declaredType: typeAttribute && attributes[typeAttribute]?.split(':').at(-1),
        attributes,
        children: elementsIn(inner, scope),
        text: inner.map((node) => node['#text'] ?? '').join(''),
      };
    }),
  );
}

export function readEnvelope(xml: string): { headers: Element[]; call: Element } {
  const validity = XMLValidator.validate(xml);
  if (validity !== true) malformed(`Error returned by expat parser: ${validity.err.msg}`);
  const part = (elements: Element[] | undefined, name: string): Element[] | undefined =>
    elements?.find((element) => element.name === name && element.namespace === envelopeNamespace)?.children;
  const envelope = part(elementsIn(parser.parse(xml), {}), 'Envelope');
  const call = part(envelope, 'Body')?.[0] ?? malformed('The request has no SOAP body');
  return { headers: part(envelope, 'Header') ?? [], call };
}

function primitive(type: string, text: string): string | number | boolean {
  const invalid = (): never => malformed(`Error processing the value "${text}" as ${type}`);
  if (type === 'boolean') return /^(true|false|1|0)$/.test(text) ? text === 'true' || text === '1' : invalid();
  if (type === 'string' || type === 'dateTime') return text;
  const fits = /^-?\d+$/.test(text) && (type === 'long' || Math.abs(Number(text)) < 2 ** 31);
  return fits ? Number(text) : invalid();
}

function decodeValue(element: Element, expected: string): unknown {
  const { name, text, attributes, declaredType: type = expected } = element;
  if (type === 'anyType') malformed(`Required attribute type is missing while parsing property "${name}"`);
  const allowed = valuesOf(type);
  if (allowed) return allowed.includes(text) ? text : malformed(`Illegal value "${text}" for ${type}`);
  if (type !== referenceType && !primitives.has(type) && !isKnown(type)) unimplemented(`the type ${type} of ${name}`);
  if (expected !== 'anyType' && !isA(type, expected)) malformed(`Type ${type} is not a ${expected}`);
  if (isKnown(type)) return { _type: type, ...decodeFields(element, fieldsOf(type), type) };
  if (element.children[0]) malformed(`Unexpected element tag "${element.children[0].name}" seen`);
  if (type !== referenceType) return primitive(type, text);
  return { type: attributes.type ?? malformed(`Required attribute type is missing from "${name}"`), value: text };
}

/** The children of an element, which must come in the order of the fields. */
export function decodeFields({ children }: Element, fields: Field[], owner: string): Record<string, unknown> {
  const unread = [...children];
  const values: Record<string, unknown> = {};
  for (const { name, type, optional, many } of fields) {
    const found: unknown[] = [];
    while (unread[0]?.name === name && (many || found.length === 0)) {
      found.push(decodeValue(unread[0], type));
      unread.shift();
    }
    if (found.length > 0) values[name] = many ? found : found[0];
    else if (!optional) malformed(`Required property ${name} is missing from data object of type ${owner}`);
  }
  if (unread[0]) malformed(`Unexpected element tag "${unread[0].name}" seen while parsing ${owner}`);
  return values;
}
