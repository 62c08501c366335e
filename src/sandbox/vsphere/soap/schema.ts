import table from './schema.json' with { type: 'json' };

// schema.json holds the part of the vSphere API that is served, as govmomi 0.52.0 declares it in vim25, pbm and cns.
// A type is `Base | field:Type optional?:Type list:Type[]`, with its fields in their order on the wire.
const { methods, types, enums }: Record<keyof typeof table, Record<string, string>> = table;

export interface Field {
  name: string;
  type: string;
  optional: boolean;
  many: boolean;
}

export const referenceType = 'ManagedObjectReference';
export const primitives = new Set(['string', 'boolean', 'int', 'long', 'short', 'dateTime']);

const parse = (fields = ''): Field[] =>
  [...fields.matchAll(/(\w+)(\?)?:(\w+)(\[])?/g)].map(([, name = '', optional, type = '', many]) => ({
    name,
    type,
    optional: Boolean(optional),
    many: Boolean(many),
  }));

const baseOf = (type: string): string | undefined => /^(\w+) \|/.exec(types[type] ?? '')?.[1];

export const isKnown = (type: string): boolean => Object.hasOwn(types, type);
export const valuesOf = (type: string): string[] | undefined => enums[type]?.split(' ');

export const isA = (type: string | undefined, base: string): boolean =>
  type !== undefined && (type === base || isA(baseOf(type), base));

export const fieldsOf = (type: string | undefined): Field[] =>
  type === undefined ? [] : [...fieldsOf(baseOf(type)), ...parse(types[type])];

export function signatureOf(method: string): { parameters: Field[]; results: Field[] } {
  const [parameters, results] = methods[method]?.split('->') ?? [];
  return { parameters: parse(parameters), results: parse(results) };
}
