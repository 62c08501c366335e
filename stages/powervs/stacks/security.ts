import { IsSecurityGroup } from '../../../src/bindings/generated/providers/ibm/is-security-group/index.js';
import { IsSecurityGroupRule } from '../../../src/bindings/generated/providers/ibm/is-security-group-rule/index.js';
import { ingressPorts } from '../../../src/ibm/borrowed.js';
import { ownNames } from '../../../src/ibm/names.js';
import type { Resources } from '../declare.js';
import { ports } from '../ports.js';
import { tagged, vpcProvider } from './common.js';

const anywhere = '0.0.0.0/0';

/** A new group allows nothing, outbound included. No rule opens SSH. */
const security: Resources<
  'cluster' | 'borrowed' | 'resource_group_id' | 'vpc_id' | 'default_security_group_id',
  'public_api_group_id' | 'private_api_group_id'
> = (stack, { cluster, borrowed, ...input }, tagging) => {
  const names = ownNames(cluster.infraId);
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

  /** A balancer takes these ports from its clients, and passes them on to the machines. */
  const balancerGroup = (id: string, name: string, served: number[], clients: string): string => {
    const group = new IsSecurityGroup(stack, id, {
      name,
      vpc: input.vpc_id,
      resourceGroup: input.resource_group_id,
      ...tagged(tagging),
    });
    for (const port of served) {
      allow(`${id}_in_${port}`, group.id, 'inbound', port, clients, `${name}-in-${port}`);
      allow(`${id}_out_${port}`, group.id, 'outbound', port, cluster.machineNetwork, `${name}-out-${port}`);
    }
    return group.id;
  };

  // The cluster makes its ingress balancer itself, and that gets the VPC's default group.
  for (const port of ingressPorts.filter((port) => !borrowed.vpc?.openPorts.includes(port))) {
    allow(`ingress_${port}`, input.default_security_group_id, 'inbound', port, anywhere, names.ingressRule(port));
  }

  return {
    public_api_group_id: balancerGroup('public_api', names.publicApiGroup, [ports.api], anywhere),
    private_api_group_id: balancerGroup(
      'private_api',
      names.privateApiGroup,
      [ports.api, ports.machineConfig],
      cluster.machineNetwork,
    ),
  };
};
export default security;
