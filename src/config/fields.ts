import * as z from 'zod';
import { suggest } from '../suggest.js';
import { quoted } from './problems.js';

export const text = z.string({ error: 'must be text. Put the value in quotes' });

/** Text for which `problemWith` finds nothing to say. */
export function textWhere(problemWith: (value: string) => string | undefined): z.ZodString {
  return text.superRefine((value, context) => {
    const message = problemWith(value);
    if (message) context.addIssue({ code: 'custom', message });
  });
}

export function oneOf<const Value extends string>(values: readonly Value[]): z.ZodType<Value> {
  const choices = values.length === 1 ? `Use ${values[0]}` : `Use one of ${values.join(', ')}`;
  const error = ({ input }: { input: unknown }): string => {
    const near = typeof input === 'string' ? suggest(input, values) : undefined;
    return `${quoted(input)} is not supported. ${near && values.length > 1 ? `Did you mean "${near}"? ` : ''}${choices}`;
  };
  return z.enum(values, { error }).describe(choices);
}

/** Templates often quote numbers. */
export const unquoteNumber = (value: unknown): unknown =>
  typeof value === 'string' && /^\d*\.?\d+$/.test(value) ? Number(value) : value;

export function wholeNumber(least: number): z.ZodType<number> {
  const error = `must be a whole number of at least ${least}. Write it in digits, with no unit`;
  return z.preprocess(unquoteNumber, z.int({ error, abort: true }).min(least, { error }));
}

/** OpenShift reads YAML 1.1, where yes, no, on and off are booleans too. */
export const flag = z.union(
  [z.boolean(), z.stringbool({ truthy: ['true', 'yes', 'on'], falsy: ['false', 'no', 'off'] })],
  {
    error: 'is neither true nor false. Use one of those',
  },
);

/** A field that we know and cannot honour. */
export const refused = (error: string): z.ZodOptional<z.ZodNever> => z.never({ error }).optional();

export const unsupportedOn = (platform: string) => refused(`is not supported on ${platform}. Remove it`);

/** A field of OpenShift's that has no bearing on the infrastructure. */
export const passedOn = z.unknown().optional();

export const isDomain = (name: string): boolean =>
  name.length <= 253 && name.split('.').every((label) => /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(label));

export const withoutFinalDot = (name: string): string => name.replace(/\.$/, '');

export const present = <Item>(items: readonly (Item | undefined)[] = []): Item[] =>
  items.filter((item) => item !== undefined);

export const problemWithCharacters = (value: string): string | undefined =>
  /[\p{Cc}\p{Cs}\ufffe\uffff]/u.test(value)
    ? 'has a line break or a control character. Write it on one line'
    : undefined;
