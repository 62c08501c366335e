import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import * as z from 'zod';
import { type Diagnostic, ERROR, pathTo, WARNING } from './protocol.js';
import { attributesOf, type Block, blocksOf, type Rule, type Shape } from './schema.js';
import { at, isUnknown, listOf, recordsOf, type Value, type Values } from './values.js';

const isCidr = (text: string): boolean => ipaddr.IPv4.isValidCIDRFourPartDecimal(text) || ipaddr.IPv6.isValidCIDR(text);

const FORMATS: Record<NonNullable<Rule['format']>, (text: string) => boolean> = {
  cidr: isCidr,
  ipOrCidr: (text) => isIP(text) !== 0 || isCidr(text),
  date: (text) => z.iso.date().safeParse(text).success,
  rfc3339: (text) => z.iso.datetime({ offset: true }).safeParse(text).success,
};

/** Checks a configuration against the real provider's rules, and against the paths that the stand-in implements. */
export function validate(shape: Shape, implemented: readonly string[], config: Values): Diagnostic[] {
  const found: Diagnostic[] = [];
  for (const [path, value] of argumentsOf(shape.block, config, '')) {
    const rule = shape.rules[path] ?? {};
    const [root = path] = path.split('.');
    const report = (severity: Diagnostic['severity'], summary: string): void => {
      found.push({ severity, summary, attribute: pathTo(root) });
    };
    const problems = [
      ...relationProblems(path, rule, value, config),
      ...valueProblems(rule, value),
      ...listOf(value).flatMap((item) => [...valueProblems(shape.rules[`${path}.*`] ?? {}, item)]),
    ];
    for (const problem of problems) report(ERROR, `"${path}" ${problem}`);
    if (value === null) continue;
    if (rule.deprecated) report(WARNING, `Argument "${path}" is deprecated`);
    if (root !== 'timeouts' && !implemented.some((known) => `${known}.`.startsWith(`${path}.`))) {
      report(ERROR, `The sandbox's provider does not implement the argument "${path}"`);
    }
  }
  return found;
}

/** Each argument with its path. An omitted one, block or attribute, is null. */
function* argumentsOf(block: Block, values: Values, prefix: string): Generator<[string, Value]> {
  for (const [name] of attributesOf(block)) yield [prefix + name, values[name] ?? null];
  for (const [name, nested] of blocksOf(block)) {
    const value = values[name] ?? null;
    yield [prefix + name, Array.isArray(value) && value.length === 0 ? null : value];
    for (const item of recordsOf(value)) yield* argumentsOf(nested.block, item, `${prefix}${name}.`);
  }
}

function* relationProblems(path: string, rule: Rule, value: Value, config: Values): Generator<string> {
  const isGiven = (other: string): boolean => {
    const given = at(config, other) ?? null;
    return given !== null && !(Array.isArray(given) && given.length === 0);
  };
  // An unknown may yet turn out to be null.
  const isCertain = (other: string): boolean => isGiven(other) && !isUnknown(at(config, other));
  for (const group of [rule.exactlyOneOf, rule.atLeastOneOf]) {
    if (group && value === null && !group.some(isGiven)) yield `is missing: one of ${group.join(', ')} must be given`;
  }
  if (value === null || isUnknown(value)) return;
  for (const other of [...(rule.conflictsWith ?? []), ...(rule.exactlyOneOf ?? [])]) {
    if (other !== path && isCertain(other)) yield `conflicts with ${other}`;
  }
  for (const other of rule.requiredWith ?? []) if (!isGiven(other)) yield `also requires ${other}`;
}

function* valueProblems(rule: Rule, value: Value): Generator<string> {
  if (value === null || isUnknown(value)) return;
  const got = `, got ${JSON.stringify(value)}`;
  if (rule.allowed && !rule.allowed.includes(value)) yield `must be one of ${rule.allowed.join(', ')}${got}`;
  if (rule.forbidden?.includes(value)) yield `must not be one of ${rule.forbidden.join(', ')}${got}`;
  if (rule.nonZero && !value) yield 'must not be empty';
  if (typeof value === 'number') {
    if (rule.integer && !Number.isInteger(value)) yield `must be a whole number${got}`;
    yield* rangeProblems(value, rule.min, rule.max, got);
  }
  if (typeof value === 'string') {
    if (rule.regex && !new RegExp(rule.regex).test(value)) yield `must match ${rule.regex}${got}`;
    if (rule.notRegex && new RegExp(rule.notRegex).test(value)) yield `must not match ${rule.notRegex}${got}`;
    if (rule.format && !FORMATS[rule.format](value)) yield `must be in ${rule.format} format${got}`;
    yield* rangeProblems(Buffer.byteLength(value), rule.minLength, rule.maxLength, ` bytes long${got}`);
  }
  if (Array.isArray(value)) yield* rangeProblems(value.length, rule.minItems, rule.maxItems, ' items long');
}

function* rangeProblems(size: number, min = -Infinity, max = Infinity, suffix = ''): Generator<string> {
  if (size < min) yield `must be at least ${min}${suffix}`;
  if (size > max) yield `must be at most ${max}${suffix}`;
}
