import type { Attributes, Configuration } from '../../terraform/formats.js';
import type { Stack, Values } from '../steps.js';
import type { throughCdktf } from './cdktf.js';

/** A stack as plain Terraform, with no backend. CDKTF is slow to load, so that waits until a stack is needed. */
export const synthesize: typeof throughCdktf = async (...request) =>
  (await import('./cdktf.js')).throughCdktf(...request);

export const variablesOf = (stack: Stack, inputs: Values): Values =>
  Object.fromEntries(Object.entries(inputs).filter(([name]) => stack.variables.includes(name)));

export function resourcesOf(configuration: Configuration): { address: string; type: string; body: Attributes }[] {
  return Object.entries(configuration.resource ?? {}).flatMap(([type, byName]) =>
    Object.entries(byName).map(([name, body]) => ({ address: `${type}.${name}`, type, body })),
  );
}
