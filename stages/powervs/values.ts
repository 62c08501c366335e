import * as z from 'zod';
import { powerVsFacts } from '../../src/ibm/facts.js';
import { operators } from '../../src/ibm/names.js';
import { dnsAddition } from '../../src/ibm/private-zone.js';

/** Outputs may come from someone else's Terraform, and go on into URLs and arguments. */
const word = z.string().regex(/^\w[\w .:/-]*$/, 'must be a name, ID or CRN');
const text = (description: string) => word.meta({ description });
const list = (description: string) => z.array(word).min(1).meta({ description });
const macs = (description: string) => z.record(word, z.mac()).meta({ description });
const addresses = (description: string) => z.record(word, z.ipv4()).meta({ description });
const byOperator = (description: string) => z.record(z.enum(operators), word).meta({ description });

/** Every value that passes between steps. */
export const valueTypes = {
  cluster: powerVsFacts
    .extend({
      publish: z.enum(['External', 'Internal']),
      disconnected: z.boolean(),
      endpointGateways: z.array(z.object({ name: word, host: word, crn: word })),
      machineNetwork: z.cidrv4(),
      vpcZones: z.array(word),
      cosRegion: word,
      globalRouting: z.boolean(),
    })
    .meta({ description: 'The names and sizes that the manifests ask for' }),
  resource_group_id: text('ID of the resource group'),
  borrowed: z
    .object({
      workspace: z.object({ guid: word, crn: word }).optional(),
      vpc: z
        .object({ id: word, crn: word, defaultGroupId: word, subnetIds: z.array(word), openPorts: z.array(z.number()) })
        .optional(),
      privateVpc: z
        .object({
          admitted: z.array(z.object({ port: z.number(), source: z.cidrv4() })),
          gatewayHosts: z.array(word),
          gatewaySubnetIds: z.array(word),
        })
        .optional(),
      gateway: z.object({ id: word, connected: z.object({ vpc: z.boolean(), workspace: z.boolean() }) }).optional(),
    })
    .meta({ description: 'What install-config.yaml names as existing' }),
  api_allowed_cidrs: z.array(z.cidrv4()).meta({ description: 'The networks that the API is limited to, if any' }),
  private_dns_additions: z.array(dnsAddition).meta({ description: 'What the private zone lacked before we began' }),

  operator_iam_ids: byOperator("IAM ID of each operator's service ID"),
  operator_key_ids: z.array(word).meta({ description: "IDs of the operators' API keys that we minted" }),
  ignition_hash: text('SHA-512 of bootstrap.ign'),
  master_ignition: z.string().meta({ description: 'Content of master.ign' }),

  workspace_public_key: z.string().meta({ description: "RSA public key for the workspace's SSH key" }),
  workspace_guid: text('GUID of the Power VS workspace'),
  workspace_crn: text('CRN of the Power VS workspace'),
  workspace_name: text('Name of the Power VS workspace, or its GUID if install-config.yaml gives that'),
  ssh_key_name: text("Name of the workspace's SSH key"),
  router_active: z.literal(true).meta({ description: "The workspace's Power Edge Router is active" }),
  image_id: text('ID of the boot image in the workspace'),
  image_name: text('Name of the boot image'),
  vpc_id: text('ID of the VPC'),
  vpc_name: text('Name of the VPC'),
  subnet_ids: list("IDs of the VPC's subnets for load balancers"),
  subnet_names: list('Names of those subnets'),
  default_security_group_id: text("ID of the VPC's default security group"),
  resolver_address: z.ipv4().meta({ description: "IP address of the VPC's custom resolver" }),
  dhcp_id: text('ID of the DHCP server'),
  machine_network_id: text("ID of the DHCP server's network"),
  machine_network_name: text("Name of the DHCP server's network"),

  public_api_group_id: text('ID of the security group of the public load balancer'),
  private_api_group_id: text('ID of the security group of the private load balancer'),

  bootstrap_storage_crn: text('CRN of the object storage instance for bootstrap.ign'),
  bootstrap_bucket: text('Name of the bucket for bootstrap.ign'),
  bootstrap_pointer: z
    .string()
    .meta({ description: 'Ignition config with the presigned URL of bootstrap.ign', secret: true }),
  bootstrap_macs: macs('MAC address of the bootstrap machine, by name'),
  bootstrap_addresses: addresses('IP address of the bootstrap machine, by name'),

  public_balancer_id: text('ID of the public load balancer'),
  public_balancer_name: text('Name of the public load balancer'),
  private_balancer_id: text('ID of the private load balancer'),
  private_balancer_name: text('Name of the private load balancer'),
  public_api_pool_id: text("ID of the public balancer's pool for port 6443"),
  private_api_pool_id: text("ID of the private balancer's pool for port 6443"),
  machine_config_pool_id: text("ID of the private balancer's pool for port 22623"),

  control_plane_macs: macs('MAC address of each control plane machine, by name'),
  control_plane_addresses: addresses('IP address of each control plane machine, by name'),
};

export type Values = { [Name in keyof typeof valueTypes]: z.infer<(typeof valueTypes)[Name]> };
export type Cluster = Values['cluster'];
