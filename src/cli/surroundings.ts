import { join, resolve } from 'node:path';
import type { Run } from '../../stages/driver.js';
import { once } from '../once.js';
import type { Surroundings } from '../surroundings.js';
import { findEngine } from '../terraform/binary.js';
import { withoutInterference } from '../terraform/process.js';
import { cacheDir } from './cache.js';
import type { Invocation } from './invocation.js';

export const realCloud = (): Surroundings => ({
  credentials: process.env,
  env: process.env,
  terraformEnv: {},
  authorities: [],
  dnsServer: (address) => address,
  providerCacheDir: cacheDir,
  interval: (milliseconds) => milliseconds,
});

export function runOf(invocation: Invocation, surroundings: Surroundings): Run {
  const { options, reporter, signal, defer } = invocation;
  const env = withoutInterference(process.env);
  const engine = once(async () => {
    const onDownload = (): void =>
      reporter.say('info', `Neither terraform nor tofu is on PATH. Downloading OpenTofu to ${cacheDir}.`);
    const found = await findEngine({ explicit: options.engine, env, cacheDir, signal, onDownload });
    reporter.say('debug', `Using ${found.flavour} ${found.version} at ${found.path}`);
    return found;
  });
  return {
    dir: resolve(options.dir),
    surroundings,
    signal,
    pacing: { signal, interval: surroundings.interval, timeoutMs: options.timeout },
    defer,
    conceal: (...secrets) => reporter.conceal(...secrets),
    say: (level, message) => reporter.say(level, message),
    async terraform(envFrom) {
      const { path, flavour } = await engine();
      return {
        path,
        env: { ...(await envFrom(env)), ...surroundings.terraformEnv },
        cacheDir: join(surroundings.providerCacheDir, flavour),
      };
    },
  };
}
