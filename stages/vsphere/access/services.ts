import { rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Settings } from '../../../src/config/types.js';
import type { VsphereConfig } from '../../../src/config/vsphere/types.js';
import { findKeySecret } from '../../../src/dns/provider.js';
import { findToken } from '../../../src/ipam/token.js';
import { once } from '../../../src/once.js';
import { newScratchFolder } from '../../../src/scratch.js';
import type { Environment } from '../../../src/surroundings.js';
import type { Login } from '../../../src/vsphere/api/transport.js';
import { providerEnvironment, withoutVsphereSettings } from '../../../src/vsphere/provider.js';
import type { Run } from '../../driver.js';
import type { Services, VcenterAccess } from '../declare.js';
import { withNetworkEnvironment } from '../network/index.js';

/** Nothing is read or sent until it is asked for. */
export function vcenterAccess(run: Run, { vsphere }: Settings, findLogin: () => Promise<Login>): VcenterAccess {
  const { env, authorities } = run.surroundings;
  const login = once(findLogin);
  const trust = once(async () => {
    const { loadTrust } = await import('../../../src/vsphere/trust.js');
    const caFile = vsphere?.caFile && resolve(run.dir, vsphere.caFile);
    return loadTrust({ insecure: vsphere?.insecure, caFile, authorities });
  });
  const vcenter = once(async () => {
    const { connectVcenter } = await import('../../../src/vsphere/vcenter.js');
    const client = connectVcenter({ ...(await login()), ...run.pacing, trust: await trust(), env });
    run.defer(client.close);
    return client;
  });
  return { login, trust, vcenter };
}

export function servicesOf(run: Run, config: VsphereConfig, settings: Settings, access: VcenterAccess): Services {
  const { surroundings, pacing, say } = run;
  const secret = (find: (credentials: Environment) => string) => (): string => {
    const value = find(surroundings.credentials);
    run.conceal(value);
    return value;
  };
  const providerEnv = once(async () => {
    const folder = await newScratchFolder();
    run.defer(() => rm(folder, { recursive: true, force: true }));
    return providerEnvironment({ ...(await access.login()), trust: await access.trust() }, folder);
  });
  const services: Services = {
    ...{ ...access, config, settings, pacing, say },
    env: surroundings.env,
    dnsServer: surroundings.dnsServer,
    dnsKeySecret: secret(findKeySecret),
    phpipamToken: secret(findToken),
    terraformEnv: async (users) =>
      withNetworkEnvironment({ ...withoutVsphereSettings(users), ...(await providerEnv()) }, services),
    terraform: once(() => run.terraform(services.terraformEnv)),
  };
  return services;
}
