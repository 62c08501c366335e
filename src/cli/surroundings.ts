import { resolve } from 'node:path';
import envPaths from 'env-paths';
import type { Run } from '../../stages/driver.js';
import type { Surroundings } from '../surroundings.js';
import type { Invocation } from './invocation.js';

export const cacheDir = envPaths('installer', { suffix: '' }).cache;

export const realCloud = (): Surroundings => ({
  credentials: process.env,
  env: process.env,
  terraformEnv: {},
  authorities: [],
  dnsServer: (address) => address,
  providerCacheDir: cacheDir,
  interval: (milliseconds) => milliseconds,
});

export const runOf = ({ options, reporter, signal, defer }: Invocation, surroundings: Surroundings): Run => ({
  dir: resolve(options.dir),
  surroundings,
  signal,
  defer,
  conceal: (...secrets) => reporter.conceal(...secrets),
});
