import { InvalidArgumentError } from 'commander';
import parseDuration from 'parse-duration';
import type { PlatformName } from '../../stages/platforms.js';

export const logLevels = ['debug', 'info', 'warn', 'error'] as const;
export type LogLevel = (typeof logLevels)[number];

export interface GlobalOptions {
  dir: string;
  logLevel: LogLevel;
  json?: boolean;
  engine?: string;
  openshiftInstall?: string;
  state?: string;
  sandbox?: boolean;
  sandboxDir?: string;
  sandboxSpeed?: number;
}

/** The flags of every command. Each has only those that it declares. */
export interface Options extends GlobalOptions {
  stage?: string[];
  lifecycle?: string[];
  outputs?: string[];
  allowValidateFail?: string[];
  allowReplace?: boolean;
  serial?: boolean;
  wait?: boolean;
  keepBootstrap?: boolean;
  restartBootstrap?: boolean;
  skipCheck?: string[];
  /** In milliseconds. */
  timeout?: number;
  force?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  infraId?: string;
  offline?: boolean;
  out?: string;
  format?: 'text' | 'mermaid';
  platform?: PlatformName;
  ssh?: boolean;
  sshFrom?: string;
  key?: string;
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const commaSeparated = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value.split(',').map((item) => item.trim()),
];

export function duration(text: string): number {
  // The library skips what it does not understand, and takes a bare number for milliseconds.
  const milliseconds = /^(\d+(\.\d+)?(ms|s|m|h))+$/.test(text) && parseDuration(text);
  if (milliseconds) return milliseconds;
  throw new InvalidArgumentError('Give a time with its unit, such as 90s, 45m or 1h30m.');
}

export function positiveNumber(text: string): number {
  if (Number.isFinite(Number(text)) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a number above 0.');
}
