import { isDeepStrictEqual } from 'node:util';
import { decode, ExtData, encode } from '@msgpack/msgpack';

export type Value = null | boolean | number | string | ExtData | Value[] | Values;
export interface Values {
  [name: string]: Value;
}

export const UNKNOWN = new ExtData(0, new Uint8Array([0]));

/** Terraform sends an unknown as a MessagePack extension: 0 if plain, 12 if refined. */
export const isUnknown = (value: unknown): value is ExtData => value instanceof ExtData;

export const isRecord = (value: unknown): value is Values =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !isUnknown(value);

export const listOf = (value: Value | undefined): Value[] => (Array.isArray(value) ? value : []);

export const recordsOf = (value: Value | undefined): Values[] =>
  (Array.isArray(value) ? value : [value]).filter(isRecord);

/** The value at a dotted path, such as `zone.name` or `resources.0.service`. */
export function at(value: Value | undefined, path: string): Value | undefined {
  return path.split('.').reduce((inner, step) => {
    if (Array.isArray(inner)) return inner[Number(step)];
    return isRecord(inner) ? inner[step] : undefined;
  }, value);
}

export const textAt = (value: Value | undefined, path: string): string => String(at(value, path) ?? '');

/** The real provider's SDK cannot tell these from an absent value. */
export function isZero(value: Value | undefined): boolean {
  return typeof value === 'object' && value !== null ? !isUnknown(value) && Object.keys(value).length === 0 : !value;
}

export const equivalent = (a: Value | undefined, b: Value | undefined): boolean =>
  (isZero(a) && isZero(b)) || isDeepStrictEqual(a, b);

export interface DynamicValue {
  msgpack: Uint8Array;
}
export const pack = (values: Values | null): DynamicValue => ({ msgpack: encode(values) });
export const unpack = (value: DynamicValue): Values | null => decode(value.msgpack) as Values | null;
