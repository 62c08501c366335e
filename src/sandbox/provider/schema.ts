import { isRecord, isUnknown, isZero, listOf, recordsOf, type Value, type Values } from './values.js';

export type Type = string | [kind: string, inner: Type | Record<string, Type>];
export interface Attribute {
  type: Type;
  required?: boolean;
  optional?: boolean;
  computed?: boolean;
  sensitive?: boolean;
  deprecated?: boolean;
}
export interface NestedBlock {
  nesting_mode: 'single' | 'list' | 'set';
  block: Block;
  min_items?: number;
  max_items?: number;
}
export interface Block {
  attributes?: Record<string, Attribute>;
  block_types?: Record<string, NestedBlock>;
}
export interface Schema {
  version: number;
  block: Block;
}

/** What the schema format cannot say about an argument. */
export interface Rule {
  allowed?: Value[];
  forbidden?: Value[];
  min?: number;
  max?: number;
  integer?: boolean;
  nonZero?: boolean;
  regex?: string;
  notRegex?: string;
  minLength?: number;
  maxLength?: number;
  format?: 'cidr' | 'date' | 'ipOrCidr' | 'rfc3339';
  minItems?: number;
  maxItems?: number;
  conflictsWith?: string[];
  exactlyOneOf?: string[];
  atLeastOneOf?: string[];
  requiredWith?: string[];
  forceNew?: boolean;
  default?: Value;
  envDefault?: string[];
  deprecated?: boolean;
  diffSuppress?: string;
  normalized?: 'lowercase' | 'json' | 'path';
  computedBlock?: boolean;
}
interface Rules {
  /** Keyed by dotted paths without indexes; `tags.*` is each element of `tags`. */
  attributes?: Record<string, Rule>;
  timeouts?: Record<string, string>;
}

export interface Shape extends Schema {
  rules: Record<string, Rule>;
  timeouts: Record<string, string>;
}

export interface Shapes {
  provider: Shape;
  resources: Record<string, Shape>;
}

const shapeOf = (schema: Schema, { attributes = {}, timeouts = {} }: Rules = {}): Shape => ({
  ...schema,
  rules: attributes,
  timeouts,
});

/** Joins a provider's two files in `src/bindings`. */
export function shapesOf(schemaFile: { provider_schemas: object }, rulesFile: object): Shapes {
  const [schemas] = Object.values(schemaFile.provider_schemas) as [
    { provider: Schema; resource_schemas: Record<string, Schema> },
  ];
  const rules = rulesFile as { provider: Rules; resources: Record<string, Rules> };
  const resources = Object.entries(schemas.resource_schemas);
  return {
    provider: shapeOf(schemas.provider, rules.provider),
    resources: Object.fromEntries(resources.map(([type, schema]) => [type, shapeOf(schema, rules.resources[type])])),
  };
}

export const attributesOf = (block: Block): [string, Attribute][] => Object.entries(block.attributes ?? {});
export const blocksOf = (block: Block): [string, NestedBlock][] => Object.entries(block.block_types ?? {});

/** Makes a state of `values`: exactly the block's fields, each of its type, and nothing unknown. */
export function conform(block: Block, values: Values): Values {
  const state: Values = {};
  for (const [name, { type, computed }] of attributesOf(block)) {
    const value = coerce(type, values[name]);
    state[name] = !computed && value === '' ? null : value;
  }
  for (const [name, nested] of blocksOf(block)) {
    const items = recordsOf(values[name]).map((item) => conform(nested.block, item));
    state[name] = nested.nesting_mode === 'single' ? (items[0] ?? null) : items;
  }
  return state;
}

function coerce(type: Type, value: Value | undefined): Value {
  if (value === undefined || value === null || isUnknown(value)) return null;
  if (type === 'string') return typeof value === 'object' ? JSON.stringify(value) : String(value);
  if (type === 'number') return Number(value);
  if (typeof type === 'string') return !isZero(value);
  const [kind, inner] = type;
  if (kind === 'list' || kind === 'set') return listOf(value).map((item) => coerce(inner as Type, item));
  if (!isRecord(value)) return null;
  const fields = kind === 'map' ? Object.keys(value).map((key) => [key, inner]) : Object.entries(inner);
  return Object.fromEntries((fields as [string, Type][]).map(([key, field]) => [key, coerce(field, value[key])]));
}
