import type { TerraformStack } from 'cdktf';
import { IsSubnet } from '../../../src/bindings/generated/providers/ibm/is-subnet/index.js';
import { IsVirtualEndpointGateway } from '../../../src/bindings/generated/providers/ibm/is-virtual-endpoint-gateway/index.js';
import { IsVpc } from '../../../src/bindings/generated/providers/ibm/is-vpc/index.js';
import { PiDhcp } from '../../../src/bindings/generated/providers/ibm/pi-dhcp/index.js';
import { TgConnection } from '../../../src/bindings/generated/providers/ibm/tg-connection/index.js';
import { TgGateway } from '../../../src/bindings/generated/providers/ibm/tg-gateway/index.js';
import type { Tagging } from '../../../src/engine/steps.js';
import { ownNames } from '../../../src/ibm/names.js';
import type { Resources } from '../declare.js';
import type { Cluster } from '../values.js';
import { powerProvider, tagged, vpcProvider } from './common.js';

/** Unless it is given a DNS server, DHCP hands out the loopback address. This one is openshift-install's choice too. */
const publicResolver = '1.1.1.1';

/** The machines are in the workspace, the load balancers in a VPC, and a transit gateway joins the two. */
const network: Resources<
  'cluster' | 'borrowed' | 'resource_group_id' | 'workspace_guid' | 'workspace_crn' | 'resolver_address',
  | 'vpc_id'
  | 'vpc_name'
  | 'subnet_ids'
  | 'subnet_names'
  | 'default_security_group_id'
  | 'dhcp_id'
  | 'machine_network_id'
  | 'machine_network_name'
> = (stack, { cluster, borrowed, ...input }, tagging) => {
  const names = ownNames(cluster.infraId);
  vpcProvider(stack, cluster);

  const dhcp = new PiDhcp(stack, 'machines', {
    provider: powerProvider(stack, cluster, 'powervs'),
    piCloudInstanceId: input.workspace_guid,
    piDhcpName: names.dhcp,
    piCidr: cluster.machineNetwork,
    piDhcpSnatEnabled: !cluster.disconnected,
    // A private zone answers only from inside a VPC.
    piDnsServer: cluster.publish === 'Internal' ? input.resolver_address : publicResolver,
    // An import restores none of its arguments, and a change to any of them would replace the network.
    lifecycle: { ignoreChanges: 'all' },
  });

  const vpc = borrowed.vpc ?? newVpc(stack, cluster, input.resource_group_id, tagging);

  // A VPC takes one endpoint gateway for each service.
  const { gatewayHosts = [], gatewaySubnetIds = [] } = borrowed.privateVpc ?? {};
  for (const { name, crn } of cluster.endpointGateways.filter(({ host }) => !gatewayHosts.includes(host))) {
    new IsVirtualEndpointGateway(stack, `endpoint_${name}`, {
      name: names.endpointGateway(name),
      vpc: vpc.id,
      target: { crn, resourceType: 'provider_cloud_service' },
      ips: gatewaySubnetIds.map((subnet) => ({ subnet })),
      resourceGroup: input.resource_group_id,
      ...tagged(tagging),
    });
  }

  const { id: gateway } =
    borrowed.gateway ??
    new TgGateway(stack, 'gateway', {
      name: names.gateway,
      location: cluster.vpcRegion,
      global: cluster.globalRouting,
      resourceGroup: input.resource_group_id,
      ...tagged(tagging),
    });
  if (!borrowed.gateway?.connected.vpc) {
    new TgConnection(stack, 'vpc', { gateway, name: names.vpcConnection, networkType: 'vpc', networkId: vpc.crn });
  }
  if (!borrowed.gateway?.connected.workspace) {
    new TgConnection(stack, 'workspace', {
      gateway,
      name: names.workspaceConnection,
      networkType: 'power_virtual_server',
      networkId: input.workspace_crn,
    });
  }

  return {
    vpc_id: vpc.id,
    vpc_name: cluster.vpcName,
    subnet_ids: vpc.subnetIds,
    subnet_names: cluster.subnetNames.toSorted(),
    default_security_group_id: vpc.defaultGroupId,
    dhcp_id: dhcp.dhcpId,
    machine_network_id: dhcp.networkId,
    machine_network_name: dhcp.networkName,
  };
};
export default network;

function newVpc(stack: TerraformStack, cluster: Cluster, resourceGroup: string, tagging: Tagging) {
  const vpc = new IsVpc(stack, 'cluster', { name: cluster.vpcName, resourceGroup, ...tagged(tagging) });
  const subnets = cluster.subnetNames.map((name, index) => {
    // Recent releases name a subnet for each zone, and 4.15 a single one.
    const zone = cluster.vpcZones.find((candidate) => name.endsWith(candidate)) ?? `${cluster.vpcRegion}-${index + 1}`;
    return new IsSubnet(stack, `subnet_${index + 1}`, {
      name,
      vpc: vpc.id,
      zone,
      totalIpv4AddressCount: 256,
      resourceGroup,
      ...tagged(tagging),
    });
  });
  return { id: vpc.id, crn: vpc.crn, defaultGroupId: vpc.defaultSecurityGroup, subnetIds: subnets.map(({ id }) => id) };
}
