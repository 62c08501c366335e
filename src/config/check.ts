import * as z from 'zod';
import { suggest } from '../suggest.js';
import { fieldName, type Path, type Problems } from './problems.js';

/** What is left of a value once its refused parts are taken out. */
export type Checked<T> = T extends (infer Item)[]
  ? (Checked<Item> | undefined)[]
  : T extends object
    ? { [Key in keyof T]?: Checked<T[Key]> }
    : T;

interface Context {
  root: z.ZodObject;
  problems: Problems;
  keepsUnknown: boolean;
}

/**
 * Applies a schema field by field, so that a bad field does not hide the good ones from the rules that compare them.
 * Keys match in any case and come out in the schema's. As in Go, null and "" mean unset.
 * A `looseObject` keeps unknown keys that do not look like slips; any other object refuses them.
 * With `keepsUnknown`, for a file that a program wrote, every object keeps them all.
 */
export function check<Schema extends z.ZodObject>(
  root: Schema,
  data: unknown,
  problems: Problems,
  { keepsUnknown = false }: { keepsUnknown?: boolean } = {},
): Checked<z.output<Schema>> {
  const checked = checkValue(root, data ?? {}, [], { root, problems, keepsUnknown });
  if (checked === undefined) throw problems.toError();
  return checked as Checked<z.output<Schema>>;
}

const required = (schema: z.core.$ZodType): z.core.$ZodType =>
  schema instanceof z.ZodOptional ? schema.unwrap() : schema;

const isSection = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** For a choice that must be made before a schema applies. */
export const keysOf = (value: unknown): string[] =>
  isSection(value) ? Object.keys(value).map((key) => key.toLowerCase()) : [];

export const valueAt = (section: unknown, name: string): unknown =>
  isSection(section) ? Object.values(section)[keysOf(section).indexOf(name)] : undefined;

/** The section that a field is, or may be in place of a word. */
function sectionIn(schema: z.core.$ZodType): z.ZodObject | undefined {
  const options: readonly z.core.$ZodType[] = schema instanceof z.ZodUnion ? schema.options : [schema];
  return options.find((option) => option instanceof z.ZodObject);
}

function checkValue(field: z.core.$ZodType, value: unknown, path: Path, context: Context): unknown {
  const schema = required(field);
  const refuse = (message: string): undefined => void context.problems.add(path, message);
  if (schema instanceof z.ZodUnknown) return value;
  const refusesNothing = schema instanceof z.ZodNever && Array.isArray(value) && value.length === 0;
  if (value === undefined || value === null || value === '' || refusesNothing) {
    if (field instanceof z.ZodOptional) return undefined;
    if (schema instanceof z.ZodObject) return checkSection(schema, {}, path, context);
    return refuse(`is missing. ${z.globalRegistry.get(schema)?.description ?? 'Give it a value'}`);
  }
  const section = sectionIn(schema);
  if (section && isSection(value)) return checkSection(section, value, path, context);
  if (schema instanceof z.ZodObject) return refuse('must be a section. Write its fields as "key: value" lines');
  if (schema instanceof z.ZodArray) {
    if (!Array.isArray(value)) return refuse('must be a list. Start each entry on its own line with "- "');
    return value.map((item, index) => checkValue(schema.element, item, [...path, index], context));
  }
  const result = z.safeParse(schema, value);
  for (const issue of result.error?.issues ?? []) refuse(issue.message);
  return result.data;
}

function checkSection(schema: z.ZodObject, section: Record<string, unknown>, path: Path, context: Context): unknown {
  const fields = new Map(Object.entries(schema.shape).map(([name, field]) => [name.toLowerCase(), { name, field }]));
  const given = new Set<string>();
  const entries: [string, unknown][] = [];
  for (const [key, value] of Object.entries(section)) {
    const known = fields.get(key.toLowerCase());
    if (!known) {
      if (!context.keepsUnknown) reportUnknown(schema, key, path, context);
      entries.push([key, value]);
    } else if (given.has(known.name)) {
      context.problems.add([...path, key], `is set twice, as keys match in any letter case. Keep one "${known.name}"`);
    } else {
      given.add(known.name);
      entries.push([known.name, checkValue(known.field, value, [...path, known.name], context)]);
    }
  }
  for (const { name, field } of fields.values()) {
    if (!given.has(name)) checkValue(field, undefined, [...path, name], context);
  }
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

const usableFields = (schema: z.ZodObject): [string, z.core.$ZodType][] =>
  Object.entries(schema.shape).filter(([, field]) => !(required(field) instanceof z.ZodNever));

function reportUnknown(schema: z.ZodObject, key: string, section: Path, { root, problems }: Context): void {
  const path = [...section, key];
  const names = usableFields(schema).map(([name]) => name);
  const near = suggest(key, names);
  const homes = homesOf(key.toLowerCase(), root, []);
  if (near) problems.add(path, `is not a known field. Did you mean "${near}"?`);
  else if (homes.length > 0) problems.add(path, `does not belong here. Move it to ${homes.join(' or ')}`);
  else if (schema.def.catchall) problems.warn(path, 'is not a known field. It is passed on as it is');
  else problems.add(path, `is not a known field. Remove it, or use one of ${names.join(', ')}`);
}

/** Where a key is known. A slip in the indentation moves a field to another section. */
function homesOf(key: string, field: z.core.$ZodType, path: Path): string[] {
  const schema = required(field);
  if (schema instanceof z.ZodArray) return homesOf(key, schema.element, [...path, 0]);
  const section = sectionIn(schema);
  if (!section) return [];
  return usableFields(section).flatMap(([name, child]) =>
    name.toLowerCase() === key ? [fieldName([...path, name])] : homesOf(key, child, [...path, name]),
  );
}
