import type { GivenConfig } from './schema.js';
import type { VsphereConfig } from './types.js';

/** Puts the login where openshift-install reads it, and nowhere else. */
export function withLogin(config: VsphereConfig, login: VsphereConfig['login']): VsphereConfig {
  const { platform } = config.document as GivenConfig;
  const { username: _username, password: _password, ...rest } = platform?.vsphere ?? {};
  const { user, password } = login;
  const vsphere = rest.vcenters?.length
    ? { ...rest, vcenters: [{ ...rest.vcenters[0], user, password }] }
    : { ...rest, username: user, password };
  return { ...config, login, document: { ...config.document, platform: { ...platform, vsphere } } };
}

export function withWorkers(config: VsphereConfig, replicas: number): VsphereConfig {
  const { compute } = config.document as GivenConfig;
  return {
    ...config,
    compute: { ...config.compute, replicas },
    document: { ...config.document, compute: [{ ...compute?.[0], replicas }] },
  };
}
