import { createHash } from 'node:crypto';
import * as z from 'zod';
import { ExitCode, InstallerError, listed } from '../errors.js';
import type { Installation, Platform } from './installation.js';
import type { Step, Values } from './steps.js';

type Source = Pick<Installation, 'state' | 'platform'>;

export function typeOf(platform: Platform, name: string): z.ZodType {
  const type = platform.valueTypes[name];
  if (!type) throw new Error(`No type is declared for the value ${name}`);
  return type;
}

export const isSecret = (platform: Platform, name: string): boolean => typeOf(platform, name).meta()?.secret === true;

export function producerOf(platform: Pick<Platform, 'steps'>, name: string): Step {
  const step = platform.steps.find(({ outputs }) => outputs.includes(name));
  if (!step) throw new Error(`No step produces the value ${name}`);
  return step;
}

/** The steps whose outputs a step takes. */
export function producersOf(platform: Pick<Platform, 'steps'>, names: readonly string[]): Step[] {
  return [...new Set(names.map((name) => producerOf(platform, name)))];
}

/** Of these values, the ones that a finished step has recorded. `lastKnown` adds those of a step that has begun again. */
export async function readValues(
  { state, platform }: Source,
  names: readonly string[],
  { lastKnown = false } = {},
): Promise<Values> {
  const records = await Promise.all(producersOf(platform, names).map((step) => state.record(step.name)));
  const outputs = records.flatMap((record) =>
    lastKnown || record?.status === 'done' ? Object.entries(record?.outputs ?? {}) : [],
  );
  return Object.fromEntries(outputs.filter(([name]) => names.includes(name)));
}

export const readInputs = (source: Source, step: Step): Promise<Values> =>
  readValues(source, [...step.inputs, ...step.follows]);

export const missingInputs = (step: Step, inputs: Values): string[] => step.inputs.filter((name) => !(name in inputs));

export const fingerprint = (value: unknown): string =>
  `sha256:${createHash('sha256').update(JSON.stringify(value)).digest('hex')}`;

export function withSecretsHashed(platform: Platform, values: Values): Values {
  const entries = Object.entries(values);
  return Object.fromEntries(
    entries.map(([name, value]) => [name, isSecret(platform, name) ? fingerprint(value) : value]),
  );
}

/** A step's declared outputs, checked against their types. `source` says where they came from. */
export function checkedOutputs(platform: Platform, step: Step, values: Values, source: string): Values {
  const schema = z.object(Object.fromEntries(step.outputs.map((name) => [name, typeOf(platform, name)])));
  const { data, error } = schema.safeParse(values);
  if (data) return data;
  const problems = error.issues.map(({ path, message }) =>
    String(path[0]) in values ? `${path.join('.')}: ${message}` : `${path.join('.')} is missing`,
  );
  throw new InstallerError(ExitCode.config, listed(`${source} does not give the outputs of ${step.name}:`, problems));
}
