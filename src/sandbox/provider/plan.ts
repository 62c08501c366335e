import { posix } from 'node:path';
import {
  type Attribute,
  attributesOf,
  type Block,
  blocksOf,
  type NestedBlock,
  type Rule,
  type Shape,
} from './schema.js';
import { equivalent, isUnknown, isZero, listOf, recordsOf, UNKNOWN, type Value, type Values } from './values.js';

export interface Plan {
  state: Values;
  /** The arguments whose change forces replacement. */
  replace: string[];
}

const firstLabel = (name: string): string | undefined => name.split('.')[0];

/** The real provider's functions that hide a difference, under their names in the rules. */
const SUPPRESSORS: Record<string, (before: string, after: string) => boolean> = {
  'cis.suppressContentDiff': (_, after) => after === '',
  'cis.suppressDomainIDDiff': (before, after) => after.split(':')[0] === before,
  'cis.suppressNameDiff': (before, after) => firstLabel(before) === firstLabel(after) || after === '@',
  'cos.resourceinstanceidDiffSuppress': (before, after) => before !== '' && after.includes(before),
  'dnsservices.caseDiffSuppress': (before, after) => before.toUpperCase() === after.toUpperCase(),
  'dnsservices.suppressPDNSRecordNameDiff': (before, after) =>
    firstLabel(before.toUpperCase()) === firstLabel(after.toUpperCase()) || after === '@',
  'vpc.suppressNullAddPrefix': (before) => before === '',
  // A pool named as `balancer/pool` and read back bare. vSphere's own apply only to `ovf_deploy`.
  inline: (before, after) => before !== '' && after.split('/')[1] === before,
};

/** Plans as the real provider's SDK does. `prior` is null for a resource that is to be created. */
export function plan(shape: Shape, prior: Values | null, config: Values): Plan {
  const replace = new Set<string>();
  let changed = prior === null;

  function differs(path: string): void {
    changed = true;
    const [root = path] = path.split('.');
    if (prior && (shape.rules[path]?.forceNew || shape.rules[root]?.forceNew)) replace.add(root);
  }

  function planAttribute(path: string, attribute: Attribute, before: Values | undefined, name: string, given: Value) {
    const rule = shape.rules[path] ?? {};
    const old = before?.[name] ?? null;
    const wanted = normalize(rule, given ?? rule.default ?? null);
    if (wanted === null && attribute.computed) return before ? old : UNKNOWN;
    if (prior && (same(path, attribute, old, wanted) || isSuppressed(rule, old, wanted))) return old;
    differs(path);
    return wanted;
  }

  function planNested(path: string, nested: NestedBlock, old: Value | undefined, given: Value): Value {
    const rule = shape.rules[path] ?? {};
    if (nested.nesting_mode === 'single') return given;
    if (prior && (rule.diffSuppress === 'flex.ApplyOnce' || (rule.computedBlock && isZero(given)))) return listOf(old);
    if (isUnknown(given) || listOf(given).length !== listOf(old).length) differs(path);
    if (isUnknown(given)) return given;
    return recordsOf(given).map((item, index) => planBlock(`${path}.`, nested.block, recordsOf(old)[index], item));
  }

  function planBlock(prefix: string, block: Block, before: Values | undefined, given: Values): Values {
    const state: Values = {};
    for (const [name, attribute] of attributesOf(block)) {
      state[name] = planAttribute(prefix + name, attribute, before, name, given[name] ?? null);
    }
    for (const [name, nested] of blocksOf(block)) {
      state[name] = planNested(prefix + name, nested, before?.[name], given[name] ?? null);
    }
    return state;
  }

  const state = planBlock('', shape.block, prior ?? undefined, config);
  // A change of `timeouts` alone is no change.
  return { state: changed || !prior ? state : prior, replace: [...replace] };
}

export const cleanPath = (path: string): string => posix.normalize(`/${path}/`).slice(1, -1);

const NORMALIZERS: Record<NonNullable<Rule['normalized']>, (text: string) => string> = {
  json: (text) => JSON.stringify(JSON.parse(text)),
  lowercase: (text) => text.toLowerCase(),
  path: cleanPath,
};

const normalize = ({ normalized }: Rule, value: Value): Value =>
  typeof value === 'string' && normalized ? NORMALIZERS[normalized](value) : value;

function same(path: string, { type }: Attribute, before: Value, after: Value): boolean {
  if (type[0] !== 'set' || !Array.isArray(after) || after.some(isUnknown)) return equivalent(before, after);
  // `tags` are hashed in lower case, unlike `pi_user_tags`.
  const key = (item: Value): string => (path === 'tags' ? String(item).toLowerCase() : JSON.stringify(item));
  return equivalent(listOf(before).map(key).sort(), after.map(key).sort());
}

function isSuppressed({ diffSuppress }: Rule, before: Value, after: Value): boolean {
  if (diffSuppress === 'flex.ApplyOnce') return true;
  if (!diffSuppress || isUnknown(after)) return false;
  return SUPPRESSORS[diffSuppress]?.(String(before ?? ''), String(after ?? '')) ?? false;
}
