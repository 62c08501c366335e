import { disagreements } from '../disagreements.js';
import { stack } from './declare.js';
import { workspaceNameOf } from './expectations.js';
import { bootstrapMembers } from './pools.js';
import { borrowed, resourceGroup } from './tasks/account.js';
import { apiClients } from './tasks/api-clients.js';
import { ignition, manifests } from './tasks/assets.js';
import { evictBootstrap } from './tasks/evict-bootstrap.js';
import { fillEmptyPools } from './tasks/fill-pools.js';
import { bootstrapLease, controlPlaneLeases } from './tasks/leases.js';
import { operatorKeys } from './tasks/operator-keys.js';
import { privateDns, privateDnsSurvey } from './tasks/private-dns.js';
import { router } from './tasks/router.js';
import { upload } from './tasks/upload.js';
import { workspaceKey } from './tasks/workspace-key.js';

const placement = ['workspace_guid', 'image_id', 'ssh_key_name', 'machine_network_id'] as const;

/**
 * All that builds a cluster, in the order of `--serial`. Otherwise a step starts as soon as its inputs exist.
 * topologies.ts takes out what only a published cluster, or only an Internal one, has.
 */
export const steps = [
  resourceGroup,
  privateDnsSurvey,
  manifests,
  borrowed,

  stack({
    name: 'iam',
    stage: 'iam',
    description: "The five operators' service IDs and policies",
    shapedBy: ['cluster'],
    variables: [],
    // A config that names something that is not there must fail before anything is created.
    after: ['borrowed'],
    outputs: ['operator_iam_ids'],
    resources: () => import('./stacks/iam.js'),
  }),
  operatorKeys,

  workspaceKey,
  stack({
    name: 'workspace',
    stage: 'network',
    description: 'The Power VS workspace and its SSH key',
    shapedBy: ['cluster', 'borrowed'],
    variables: ['resource_group_id', 'workspace_public_key'],
    outputs: ['workspace_guid', 'workspace_crn', 'workspace_name', 'ssh_key_name'],
    resources: () => import('./stacks/workspace.js'),
    verify: (outputs, { cluster, borrowed }) =>
      disagreements(outputs, {
        workspace_name: workspaceNameOf(cluster),
        workspace_guid: borrowed.workspace?.guid,
        ssh_key_name: cluster.sshKeyName,
      }),
  }),
  stack({
    name: 'image',
    stage: 'network',
    description: 'The RHCOS boot image',
    shapedBy: ['cluster'],
    variables: ['workspace_guid'],
    outputs: ['image_id', 'image_name'],
    resources: () => import('./stacks/image.js'),
    verify: (outputs, { cluster }) => disagreements(outputs, { image_name: cluster.imageName }),
  }),
  router,
  privateDns,
  stack({
    name: 'network',
    stage: 'network',
    description: 'The VPC and its subnets, the transit gateway, and the DHCP server with the machine network',
    shapedBy: ['cluster', 'borrowed'],
    variables: ['resource_group_id', 'workspace_guid', 'workspace_crn', 'resolver_address'],
    after: ['router_active'],
    outputs: [
      'vpc_id',
      'vpc_name',
      'subnet_ids',
      'subnet_names',
      'default_security_group_id',
      'dhcp_id',
      'machine_network_id',
      'machine_network_name',
    ],
    resources: () => import('./stacks/network.js'),
    verify: (outputs, { cluster }) =>
      disagreements(outputs, {
        vpc_name: cluster.vpcName,
        subnet_names: cluster.subnetNames,
        machine_network_name: new RegExp(cluster.networkPattern),
      }),
  }),

  apiClients,
  stack({
    name: 'security',
    stage: 'security',
    description: "The load balancers' security groups and rules",
    shapedBy: ['cluster', 'borrowed', 'api_allowed_cidrs'],
    variables: ['resource_group_id', 'vpc_id', 'default_security_group_id'],
    outputs: ['public_api_group_id', 'private_api_group_id'],
    resources: () => import('./stacks/security.js'),
  }),

  ignition,
  stack({
    name: 'bootstrap-ignition',
    stage: 'bootstrap',
    description: 'A bucket for bootstrap.ign',
    afterBootstrap: 'removed',
    shapedBy: ['cluster'],
    variables: ['resource_group_id'],
    after: ['borrowed'],
    outputs: ['bootstrap_storage_crn', 'bootstrap_bucket'],
    resources: () => import('./stacks/bootstrap-ignition.js'),
  }),
  upload,
  stack({
    name: 'bootstrap',
    stage: 'bootstrap',
    description: 'The bootstrap machine',
    afterBootstrap: 'removed',
    shapedBy: ['cluster'],
    variables: [...placement, 'bootstrap_pointer'],
    outputs: ['bootstrap_macs'],
    resources: () => import('./stacks/bootstrap.js'),
  }),
  bootstrapLease,

  stack({
    name: 'load-balancers',
    stage: 'post-bootstrap',
    description: 'The load balancers, their pools and listeners, and the api and api-int records',
    shapedBy: ['cluster'],
    variables: ['resource_group_id', 'subnet_ids', 'public_api_group_id', 'private_api_group_id'],
    outputs: [
      'public_balancer_id',
      'public_balancer_name',
      'private_balancer_id',
      'private_balancer_name',
      'public_api_pool_id',
      'private_api_pool_id',
      'machine_config_pool_id',
    ],
    resources: () => import('./stacks/load-balancers.js'),
    verify: (outputs, { cluster }) =>
      disagreements(outputs, {
        public_balancer_name: cluster.publicBalancerName,
        private_balancer_name: cluster.privateBalancerName,
      }),
  }),

  stack({
    name: 'cluster',
    stage: 'cluster',
    description: 'The control plane machines',
    afterBootstrap: 'handed-over',
    shapedBy: ['cluster'],
    variables: [...placement, 'master_ignition'],
    outputs: ['control_plane_macs'],
    resources: () => import('./stacks/cluster.js'),
    verify: (outputs, { cluster }) =>
      disagreements(
        { control_plane_macs: Object.keys(outputs.control_plane_macs) },
        { control_plane_macs: cluster.masters.map(({ name }) => name) },
      ),
  }),
  controlPlaneLeases,

  stack({
    name: 'post-bootstrap',
    stage: 'post-bootstrap',
    description: 'The pool members',
    afterBootstrap: 'handed-over',
    leavesWithBootstrap: bootstrapMembers,
    evictBootstrap,
    shapedBy: ['cluster'],
    variables: [
      'public_balancer_id',
      'private_balancer_id',
      'public_api_pool_id',
      'private_api_pool_id',
      'machine_config_pool_id',
    ],
    follows: ['bootstrap_addresses', 'control_plane_addresses'],
    outputs: [],
    prepare: fillEmptyPools,
    resources: () => import('./stacks/post-bootstrap.js'),
  }),
];
