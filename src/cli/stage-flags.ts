import { resolve } from 'node:path';
import { stageNames } from '../../stages/stages.js';
import { lifecycles, type Settings } from '../config/types.js';
import type { Lifecycles } from '../engine/schedule.js';
import { ExitCode, InstallerError } from '../errors.js';
import { suggest } from '../suggest.js';
import type { Options } from './options.js';

export function oneOf<T extends string>(source: string, what: string, typed: string, known: readonly T[]): T {
  const found = known.find((name) => name === typed);
  if (found) return found;
  const guess = suggest(typed, known);
  throw new InstallerError(
    ExitCode.config,
    `${source}: "${typed}" is not ${what}.${guess ? ` Did you mean ${guess}?` : ''}`,
    {
      next: `Use one of: ${known.join(', ')}.`,
    },
  );
}

const stageIn = (flag: string, typed: string): string => oneOf(flag, 'a stage', typed, stageNames);

function stageAndValue(flag: string, text: string, what: string): [stage: string, value: string] {
  const [, stage, value] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!stage || !value)
    throw new InstallerError(ExitCode.config, `${flag}: "${text}" must have the form STAGE=${what}.`);
  return [stageIn(flag, stage), value];
}

export const selectedStages = (options: Options): string[] =>
  (options.stage ?? []).map((name) => stageIn('--stage', name));

/** A flag beats the file, and that includes `--stage`. */
export function lifecycleOverrides(options: Options, settings: Settings): Lifecycles {
  const selected = selectedStages(options);
  return Object.fromEntries([
    ...Object.entries(settings.lifecycles).filter(([stage]) => !selected.includes(stage)),
    ...(options.allowValidateFail ?? []).map((name) => [stageIn('--allow-validate-fail', name), 'warn']),
    ...(options.lifecycle ?? [])
      .map((text) => stageAndValue('--lifecycle', text, 'MODE'))
      .map(([stage, mode]) => [stage, oneOf('--lifecycle', 'a lifecycle', mode, lifecycles)]),
  ]);
}

/** Paths in the file are relative to the install directory, and those in flags to the working directory. */
export function outputFiles(options: Options, settings: Settings): Record<string, string[]> {
  const fromFlags: Record<string, string[]> = {};
  for (const [stage, path] of (options.outputs ?? []).map((text) => stageAndValue('--outputs', text, 'FILE'))) {
    fromFlags[stage] = [...(fromFlags[stage] ?? []), resolve(path)];
  }
  const fromFile = Object.entries(settings.outputs).map(([stage, paths]) => [
    stage,
    paths.map((path) => resolve(options.dir, path)),
  ]);
  return { ...Object.fromEntries(fromFile), ...fromFlags };
}
