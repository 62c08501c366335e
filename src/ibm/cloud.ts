import { cisClient } from './api/cis.js';
import { iamClient } from './api/iam.js';
import { powerClient, type WorkspaceRef } from './api/power.js';
import { privateDnsClient } from './api/private-dns.js';
import { resourcesClient } from './api/resources.js';
import { type Connection, Session } from './api/session.js';
import { storageClient } from './api/storage.js';
import { tagsClient } from './api/tags.js';
import { transitClient } from './api/transit.js';
import { vpcClient } from './api/vpc.js';
import { zonesClient } from './api/zones.js';

export type IbmCloud = ReturnType<typeof connectIbm>;

/** Clients for the services that a cluster uses. Nothing is sent until one of them is called. */
export function connectIbm(connection: Connection) {
  const session = new Session(connection);
  const iam = iamClient(session);
  return {
    accountId: () => session.accountId(),
    iam,
    resources: resourcesClient(session, () => iam.serviceRoleCrn('cloud-object-storage', 'Object Reader')),
    tags: tagsClient(session),
    transit: transitClient(session),
    cis: cisClient(session),
    zones: zonesClient(session),
    privateDns: (instanceGuid: string) => privateDnsClient(session, instanceGuid),
    power: (workspace: WorkspaceRef) => powerClient(session, workspace),
    vpc: (region: string) =>
      vpcClient(session, session.endpoint('IBMCLOUD_IS_NG_API_ENDPOINT', `https://${region}.iaas.cloud.ibm.com/v1`)),
    storage: (region: string) => storageClient(session, region),
  };
}
