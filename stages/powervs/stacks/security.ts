import { IsSecurityGroup } from '../../../src/bindings/generated/providers/ibm/is-security-group/index.js';
import { IsSecurityGroupRule } from '../../../src/bindings/generated/providers/ibm/is-security-group-rule/index.js';
import { anywhere, ingressPorts } from '../../../src/ibm/borrowed.js';
import { dashed, ownNames } from '../../../src/ibm/names.js';
import type { Resources } from '../declare.js';
import { ports } from '../ports.js';
import { ifPublished, privateClients } from '../topologies.js';
import { tagged, vpcProvider } from './common.js';

/** A new group allows nothing, outbound included. No rule opens SSH. */
const security: Resources<
  'cluster' | 'borrowed' | 'api_allowed_cidrs' | 'resource_group_id' | 'vpc_id' | 'default_security_group_id',
  'public_api_group_id' | 'private_api_group_id'
> = (stack, { cluster, borrowed, api_allowed_cidrs: allowed, ...input }, tagging) => {
  const names = ownNames(cluster.infraId);
  const { machineNetwork } = cluster;
  const isPublished = cluster.publish === 'External';
  const users = isPublished ? [anywhere] : privateClients(cluster);
  const apiUsers = allowed.length ? allowed : users;
  vpcProvider(stack, cluster);

  const allow = (
    id: string,
    group: string,
    direction: 'inbound' | 'outbound',
    port: number,
    remote: string,
    name: string,
  ): void => {
    new IsSecurityGroupRule(stack, id, {
      group,
      name,
      direction,
      remote,
      protocol: 'tcp',
      portMin: port,
      portMax: port,
    });
  };

  /** A balancer takes each port from its clients, and passes it on to the machines. */
  const balancerGroup = (id: string, name: string, clientsByPort: [number, string[]][]): string => {
    const group = new IsSecurityGroup(stack, id, {
      name,
      vpc: input.vpc_id,
      resourceGroup: input.resource_group_id,
      ...tagged(tagging),
    });
    const usual = id === 'public_api' ? anywhere : machineNetwork;
    for (const [port, clients] of clientsByPort) {
      for (const client of new Set(clients)) {
        if (client === usual) allow(`${id}_in_${port}`, group.id, 'inbound', port, client, `${name}-in-${port}`);
        else
          allow(
            `${id}_in_${port}_${dashed(client)}`,
            group.id,
            'inbound',
            port,
            client,
            `in-${port}-${dashed(client)}`,
          );
      }
      allow(`${id}_out_${port}`, group.id, 'outbound', port, machineNetwork, `${name}-out-${port}`);
    }
    return group.id;
  };

  // The cluster makes its ingress balancer itself, and that gets the VPC's default group. So do the endpoint gateways,
  // which the rules for 443 open to the machines.
  for (const port of ingressPorts.filter((port) => !borrowed.vpc?.openPorts.includes(port))) {
    for (const source of users) {
      if (borrowed.privateVpc?.admitted.some((each) => each.port === port && each.source === source)) continue;
      const [id, name] = isPublished
        ? [`ingress_${port}`, names.ingressRule(port)]
        : [`ingress_${port}_${dashed(source)}`, names.ingressRule(port, source)];
      allow(id, input.default_security_group_id, 'inbound', port, source, name);
    }
  }

  return {
    ...ifPublished(cluster, () => ({
      public_api_group_id: balancerGroup('public_api', names.publicApiGroup, [[ports.api, apiUsers]]),
    })),
    private_api_group_id: balancerGroup('private_api', names.privateApiGroup, [
      [ports.api, isPublished ? [machineNetwork] : [machineNetwork, ...apiUsers]],
      [ports.machineConfig, [machineNetwork]],
    ]),
  };
};
export default security;
