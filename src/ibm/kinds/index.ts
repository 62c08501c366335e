import type { Kind } from '../../engine/kinds.js';
import type { IbmCloud } from '../cloud.js';
import { Account } from './account.js';
import { balancerRows } from './balancers.js';
import { dnsRows } from './dns.js';
import { endpointGatewayRow } from './endpoint-gateways.js';
import { iamRows } from './iam.js';
import { instanceRows } from './instances.js';
import { Cluster } from './ownership.js';
import { powerRows } from './power.js';
import { privateDnsRows } from './private-dns.js';
import { reclamationRow } from './reclamations.js';
import { flatMapAll, type Row } from './row.js';
import { completeScope, type Scope } from './scope.js';
import { transitRows } from './transit.js';
import { vpcRows } from './vpc.js';

export type { Scope } from './scope.js';
export { ibmTagger } from './tagger.js';

/** The kinds of resource that a Power VS cluster consists of, bound to one cluster. */
export function powerVsKinds(cloud: IbmCloud, scope: Scope): Kind[] {
  const cluster = new Cluster(cloud, completeScope(scope), (look) =>
    flatMapAll(rows, async (row) => row.landmarks?.(look) ?? []),
  );
  const account = new Account(cluster);
  const power = powerRows(cluster, account);
  const balancers = balancerRows(cluster, account);
  const rows: Row[] = [
    ...power.rows,
    ...dnsRows(cluster, account, balancers),
    ...privateDnsRows(cluster, account),
    endpointGatewayRow(cluster, account),
    ...balancers.rows,
    ...transitRows(cluster, account),
    ...vpcRows(cluster, account, balancers.judged),
    ...instanceRows(cluster, account, power.holderOf),
    reclamationRow(cluster, account),
    ...iamRows(cluster, account),
  ];
  return rows;
}

/** All that a cluster can have before it has an infrastructure ID. */
export function dnsAdditionKinds(cloud: IbmCloud, dnsAdditions: Scope['dnsAdditions']): Kind[] {
  const cluster = new Cluster(cloud, { infraId: '', dnsAdditions }, async () => []);
  return privateDnsRows(cluster, new Account(cluster));
}
