import envPaths from 'env-paths';
import type { IbmCloud } from '../ibm/cloud.js';
import { findApiKey } from '../ibm/credentials.js';
import type { Endpoints } from '../ibm/endpoints.js';
import { withoutIbmSettings } from '../ibm/provider.js';
import type { Environment } from '../terraform/process.js';
import type { Invocation } from './invocation.js';

/** All that differs between the real cloud and the sandbox. Nothing past the command line knows which it has. */
export interface Surroundings {
  apiKey(): string;
  endpoints: Endpoints;
  /** For openshift-install, and for reaching the cluster by its host name. */
  env: Environment;
  /** Added to the user's environment for Terraform. */
  terraformEnv: Environment;
  providerCacheDir: string;
  interval(milliseconds: number): number;
}

export const cacheDir = envPaths('installer', { suffix: '' }).cache;

export function realCloud(endpoints: Endpoints = {}): Surroundings {
  return {
    apiKey: () => findApiKey(process.env),
    endpoints,
    env: withoutIbmSettings(process.env),
    terraformEnv: {},
    providerCacheDir: cacheDir,
    interval: (milliseconds) => milliseconds,
  };
}

export async function logIn({ reporter, signal }: Invocation, surroundings: Surroundings): Promise<IbmCloud> {
  const apiKey = surroundings.apiKey();
  reporter.conceal(apiKey);
  const { connectIbm } = await import('../ibm/cloud.js');
  return connectIbm({ apiKey, signal, endpoints: surroundings.endpoints, interval: surroundings.interval });
}
