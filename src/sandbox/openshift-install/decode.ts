import * as z from 'zod';

/**
 * Reshapes YAML data the way Go's decoder reads it into a struct: keys match in any letter case, null means unset,
 * and a number or boolean is taken as text where text is wanted. Keys with no field are added to `unknown`.
 */
export function asGoDecodes(schema: z.core.$ZodType, value: unknown, unknown: string[]): unknown {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault) {
    return asGoDecodes(schema.unwrap(), value, unknown);
  }
  if (schema instanceof z.ZodString && ['number', 'boolean'].includes(typeof value)) return String(value);
  if (schema instanceof z.ZodArray && Array.isArray(value)) {
    return value.map((item) => asGoDecodes(schema.element, item, unknown));
  }
  if (!(schema instanceof z.ZodObject) || typeof value !== 'object' || !value || Array.isArray(value)) return value;

  const fields = Object.entries<z.core.$ZodType>(schema.shape);
  const decoded: Record<string, unknown> = {};
  for (const [key, item] of Object.entries(value)) {
    const field = fields.find(([name]) => name.toLowerCase() === key.toLowerCase());
    if (!field) unknown.push(key);
    else if (item !== null) decoded[field[0]] = asGoDecodes(field[1], item, unknown);
  }
  return decoded;
}
