import type { MethodDefinition } from '@grpc/grpc-js';
import protobuf from 'protobufjs/light.js';
import { attributesOf, type Block, blocksOf, type Schema, type Shapes } from './schema.js';
import type { DynamicValue } from './values.js';

export const ERROR = 1;
export const WARNING = 2;
export interface Diagnostic {
  severity: typeof ERROR | typeof WARNING;
  summary: string;
  detail?: string;
  attribute?: AttributePath;
}
export interface AttributePath {
  steps: { name: string }[];
}
export const pathTo = (name: string): AttributePath => ({ steps: [{ name }] });

/** Every field of every request; each call reads its own. */
export interface Request {
  type: string;
  id: string;
  config: DynamicValue;
  prior: DynamicValue;
  planned: DynamicValue;
  raw: { json: Buffer };
}

type Fields = Record<string, protobuf.IField | protobuf.IMapField>;
const one = (id: number, type: string): protobuf.IField => ({ id, type });
const many = (id: number, type: string): protobuf.IField => ({ id, type, rule: 'repeated' });
const text = (id: number) => one(id, 'string');
const flag = (id: number) => one(id, 'bool');
const value = (id: number) => one(id, 'DynamicValue');
const diagnostics = (id: number): Fields => ({ diagnostics: many(id, 'Diagnostic') });

// The part of Terraform's plugin protocol 5 that the stand-in needs. Only the numbers go on the wire.
const MESSAGES: Record<string, Fields> = {
  DynamicValue: { msgpack: one(1, 'bytes') },
  RawState: { json: one(1, 'bytes') },
  Step: { name: text(1) },
  Path: { steps: many(1, 'Step') },
  Diagnostic: { severity: one(1, 'int32'), summary: text(2), detail: text(3), attribute: one(4, 'Path') },
  Attribute: {
    name: text(1),
    type: one(2, 'bytes'),
    required: flag(4),
    optional: flag(5),
    computed: flag(6),
    sensitive: flag(7),
    deprecated: flag(9),
  },
  NestedBlock: {
    name: text(1),
    block: one(2, 'Block'),
    nesting: one(3, 'int32'),
    min_items: one(4, 'int64'),
    max_items: one(5, 'int64'),
  },
  Block: { attributes: many(2, 'Attribute'), blocks: many(3, 'NestedBlock') },
  Schema: { version: one(1, 'int64'), block: one(2, 'Block') },
  Capabilities: { schemaIsCacheable: flag(2) },
  Imported: { type: text(1), state: value(2) },
};

const CALLS = {
  GetSchema: [
    {},
    {
      provider: one(1, 'Schema'),
      resources: { ...one(2, 'Schema'), keyType: 'string' },
      capabilities: one(6, 'Capabilities'),
    },
  ],
  PrepareProviderConfig: [{ config: value(1) }, { config: value(1), ...diagnostics(2) }],
  Configure: [{ config: value(2) }, diagnostics(1)],
  ValidateResourceTypeConfig: [{ type: text(1), config: value(2) }, diagnostics(1)],
  UpgradeResourceState: [
    { type: text(1), raw: one(3, 'RawState') },
    { state: value(1), ...diagnostics(2) },
  ],
  ReadResource: [
    { type: text(1), prior: value(2) },
    { state: value(1), ...diagnostics(2) },
  ],
  PlanResourceChange: [
    { type: text(1), prior: value(2), config: value(4) },
    { state: value(1), replace: many(2, 'Path'), ...diagnostics(4), legacyTypeSystem: flag(5) },
  ],
  ApplyResourceChange: [
    { type: text(1), prior: value(2), planned: value(3) },
    { state: value(1), ...diagnostics(3), legacyTypeSystem: flag(4) },
  ],
  ImportResourceState: [
    { type: text(1), id: text(2) },
    { imported: many(1, 'Imported'), ...diagnostics(2) },
  ],
  Stop: [{}, {}],
} satisfies Record<string, [request: Fields, response: Fields]>;
export type Call = keyof typeof CALLS;

const root = new protobuf.Root();
function define(name: string, fields: Fields): protobuf.Type {
  const type = protobuf.Type.fromJSON(name, { fields });
  root.add(type);
  return type;
}
for (const [name, fields] of Object.entries(MESSAGES)) define(name, fields);

export function method(path: string, [request, response]: [Fields, Fields]): MethodDefinition<Request, object> {
  const name = path.replaceAll(/\W/g, '');
  const [asked, answered] = [define(`${name}Request`, request), define(`${name}Response`, response)];
  // A constant reply, such as the schema, is encoded once.
  const encoded = new WeakMap<object, Buffer>();
  return {
    path,
    requestStream: false,
    responseStream: false,
    requestSerialize: (message) => Buffer.from(asked.encode(message).finish()),
    requestDeserialize: (bytes) => asked.decode(bytes) as unknown as Request,
    responseSerialize(message) {
      return encoded.getOrInsertComputed(message, () => Buffer.from(answered.encode(message).finish()));
    },
    responseDeserialize: (bytes) => answered.decode(bytes),
  };
}

export const providerService = Object.fromEntries(
  Object.entries(CALLS).map(([call, fields]) => [call, method(`/tfplugin5.Provider/${call}`, fields)]),
);

const NESTING = { single: 1, list: 2, set: 3 };

function blockMessage(block: Block): object {
  return {
    attributes: attributesOf(block).map(([name, attribute]) => ({
      ...attribute,
      name,
      type: Buffer.from(JSON.stringify(attribute.type)),
    })),
    blocks: blocksOf(block).map(([name, nested]) => ({
      ...nested,
      name,
      nesting: NESTING[nested.nesting_mode],
      block: blockMessage(nested.block),
    })),
  };
}
const schemaMessage = ({ version, block }: Schema): object => ({ version, block: blockMessage(block) });

export const schemaReplyOf = ({ provider, resources }: Shapes): object => ({
  provider: schemaMessage(provider),
  resources: Object.fromEntries(Object.entries(resources).map(([type, shape]) => [type, schemaMessage(shape)])),
  capabilities: { schemaIsCacheable: true },
});
