import type { PowerVsConfig } from '../../src/config/types.js';
import { checkAccount } from '../../src/ibm/account.js';
import type { IbmCloud } from '../../src/ibm/cloud.js';
import { findApiKey } from '../../src/ibm/credentials.js';
import { type Endpoints, endpointsFor } from '../../src/ibm/endpoints.js';
import { scopeInMetadata } from '../../src/ibm/metadata.js';
import type { Account, Driver, Run } from '../driver.js';
import { forgetDnsAdditions, notedDnsAdditions } from './tasks/private-dns.js';

export const apiKeyOf = ({ surroundings }: Run): string => findApiKey(surroundings.credentials);

export const endpointsOf = ({ surroundings }: Run, config?: PowerVsConfig): Endpoints =>
  surroundings.endpoints ?? endpointsFor(config?.platform.serviceEndpoints ?? []);

export async function logIn(run: Run, endpoints = endpointsOf(run)): Promise<IbmCloud> {
  const apiKey = apiKeyOf(run);
  run.conceal(apiKey);
  const { connectIbm } = await import('../../src/ibm/cloud.js');
  return connectIbm({ apiKey, signal: run.signal, endpoints, interval: run.surroundings.interval });
}

const loadKinds = () => import('../../src/ibm/kinds/index.js');

/** An API key is all that this needs. */
export const account = (run: Run): Account => ({
  listClusters: async () => (await import('../../src/ibm/clusters.js')).listClusters(await logIn(run)),
  async remainsOf(infraId, metadata) {
    const scope = metadata ? scopeInMetadata(metadata.content, metadata.path) : { infraId };
    const cloud = await logIn(run);
    await checkAccount(cloud, scope.dns?.instanceCrn);
    return { kinds: (await loadKinds()).powerVsKinds(cloud, scope), place: `account ${await cloud.accountId()}` };
  },
});

/** An openshift-install that failed to make the manifests may have changed the private DNS all the same. */
export const strays: NonNullable<Driver['strays']> = async (state, start) => {
  const additions = await notedDnsAdditions(state);
  if (additions.length === 0) return undefined;
  return {
    kinds: (await loadKinds()).dnsAdditionKinds(await logIn(await start()), additions),
    what: 'additions to the private DNS',
    forget: () => forgetDnsAdditions(state),
  };
};
