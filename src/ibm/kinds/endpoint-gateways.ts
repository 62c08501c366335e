import { text } from '../../engine/kinds.js';
import type { Look } from '../../engine/look.js';
import type { EndpointGateway, VpcClient } from '../api/vpc.js';
import { ownNames } from '../names.js';
import type { Account } from './account.js';
import type { Cluster } from './ownership.js';
import { privateNeighbour } from './private-dns.js';
import { condition, findings, isOurs, type Row, reliedOn, resource } from './row.js';
import { describeCommon } from './vpc.js';

/** A VPC takes one gateway for each service, so the clusters in it share those of the first. */
export function endpointGatewayRow(cluster: Cluster, account: Account): Row {
  const { isEndpointGateway } = ownNames(cluster.scope.infraId);
  const describe = (gateway: EndpointGateway & { client: VpcClient }) => ({
    ...describeCommon('ibm_is_virtual_endpoint_gateway', gateway),
    ...condition(gateway.lifecycle_state),
    stage: 'network',
    named: isEndpointGateway(gateway.name),
    after: ['ibm_pi_instance'],
    vpc: gateway.vpc,
    delete: () => gateway.client.endpointGateways.delete(gateway.id),
  });
  const listed = async (look: Look) => (await account.regional(look, 'endpointGateways')).map(describe);

  return {
    type: 'ibm_is_virtual_endpoint_gateway',
    get: (state) =>
      account.inSomeRegion(async (client) => {
        const found = await client.endpointGateways.get(String(state.id));
        return found && resource(describe({ ...found, client }));
      }),
    match: async (planned) =>
      cluster.adopt(
        (await listed(cluster.now)).filter(({ name, vpc }) => name === planned.name && vpc.id === planned.vpc),
        text(planned, 'resource_group'),
      ),
    async find(look) {
      const judged = (await cluster.judge(look, await listed(look))).map(async (each) =>
        isOurs(each) ? reliedOn(each, await privateNeighbour(cluster, account, look, each.vpc.crn), true) : each,
      );
      return findings(await Promise.all(judged));
    },
  };
}
