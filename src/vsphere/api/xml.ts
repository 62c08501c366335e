import XMLBuilder from 'fast-xml-builder';
import { XMLParser } from 'fast-xml-parser';
import * as z from 'zod';

/** A managed object. */
export interface Ref {
  type: string;
  id: string;
}

/** Elements by name. vCenter takes them only in the order of its schema, which is that of the keys here. */
export type Elements = Record<string, unknown>;

export const toXml = ({ type, id }: Ref): Elements => ({ '@type': type, '#text': id });
export const typed = (type: string, elements: Elements): Elements => ({ '@xsi:type': type, ...elements });

const attributes = { ignoreAttributes: false, attributeNamePrefix: '@' };
const builder = new XMLBuilder({ ...attributes, suppressBooleanAttributes: false });
const parser = new XMLParser({
  ...attributes,
  parseTagValue: false,
  trimValues: false,
  // For numeric character references.
  htmlEntities: true,
  // Other text is read a character at a time, which for an Ignition config takes forty times its size.
  stopNodes: ['..OptionValue.value'],
  // A reference has both `type` and `xsi:type`, so only tags can do without their prefixes.
  transformTagName: (name) => name.replace(/^.*:/, ''),
  transformAttributeName: (name) => name.replace(/^@.+:type$/, '@xsi:type'),
});

export const parseXml = (xml: string): unknown => parser.parse(xml);

export const envelope = (body: Elements, header?: Elements): string =>
  builder.build({
    '?xml': { '@version': '1.0', '@encoding': 'UTF-8' },
    'soapenv:Envelope': {
      '@xmlns:soapenv': 'http://schemas.xmlsoap.org/soap/envelope/',
      '@xmlns:xsd': 'http://www.w3.org/2001/XMLSchema',
      '@xmlns:xsi': 'http://www.w3.org/2001/XMLSchema-instance',
      'soapenv:Header': header,
      'soapenv:Body': body,
    },
  });

export const text = z.union([
  z.string(),
  z.object({ '#text': z.string().default('') }).transform((element) => element['#text']),
]);
export const flag = text.transform((value) => value === 'true' || value === '1');
export const count = text.transform(Number).pipe(z.number());
export const ref = z
  .object({ '@type': z.string(), '#text': z.string() })
  .transform((element): Ref => ({ type: element['@type'], id: element['#text'] }));

/** An element that may come any number of times. */
export const many = <T>(item: z.ZodType<T>) =>
  z
    .unknown()
    .optional()
    .transform((value): unknown[] => [value ?? []].flat())
    .pipe(z.array(item));

/** An element with these children. One that is empty or absent has none. */
export const element = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z
    .unknown()
    .optional()
    .transform((value) => (typeof value === 'object' ? value : {}))
    .pipe(z.object(shape));

/** A property that is a list. Its items are named for their type. */
export const listOf = <T>(type: string, item: z.ZodType<T>) =>
  element({ [type]: many(item) }).transform((list): T[] => list[type] ?? []);

export const refs = listOf('ManagedObjectReference', ref);

export interface Fault {
  type: string;
  message: string;
  objectId?: string | undefined;
}

const faultDetail = z.object({
  '@xsi:type': z.string().optional(),
  obj: ref.optional().catch(undefined),
  privilegeId: text.optional(),
  faultMessage: many(element({ message: text.optional() })),
});

function faultOf(type: string, summary: string | undefined, detail?: z.infer<typeof faultDetail>): Fault {
  const said = [summary, ...(detail?.faultMessage.map(({ message }) => message) ?? [])];
  const privilege = detail?.privilegeId && `It needs the privilege ${detail.privilegeId}.`;
  const message = [...new Set([...said, privilege].filter(Boolean))].join(' ');
  const bareType = type.replace(/^.*:/, '');
  return { type: bareType, message: message ? `${message} (${bareType})` : bareType, objectId: detail?.obj?.id };
}

/** Why a task failed, or a property could not be read. */
export const localizedFault = z
  .object({ fault: faultDetail, localizedMessage: text.optional() })
  .transform(({ fault, localizedMessage }) => faultOf(fault['@xsi:type'] ?? 'MethodFault', localizedMessage, fault));

/** Why a call failed. The one element in `detail` is named for the fault's type. */
export const soapFault = z
  .object({ faultstring: text, detail: z.record(z.string(), z.unknown()).catch({}) })
  .transform(({ faultstring, detail }) => {
    const [name = 'MethodFault', content] = Object.entries(detail).find(([key]) => /^\w/.test(key)) ?? [];
    const parsed = faultDetail.safeParse(content).data;
    return faultOf(parsed?.['@xsi:type'] ?? name.replace(/Fault$/, ''), faultstring, parsed);
  });
