import type { Step } from '../../src/engine/steps.js';
import { type Session, stack } from './declare.js';
import { bootstrapRecordSteps, externalBalancer, networkSteps } from './network/steps.js';
import { ignition, manifests } from './tasks/assets.js';
import { bootstrapSource } from './tasks/bootstrap-source.js';
import { placement } from './tasks/placement.js';

/** What every machine's stack takes. */
const site = ['cluster', 'placement'] as const;
const containers = ['tag_ids', 'resource_pool_ids'] as const;

/** The provider would delete a machine with each disk that it had when it was imported, or delete its replica. */
const ofMachines = { leftToSweep: true };

const network = stack({
  name: 'network',
  stage: 'network',
  description: "The cluster's tags, a folder in each datacenter and a resource pool in each compute cluster",
  shapedBy: [...site],
  variables: [],
  outputs: ['tag_ids', 'folder_ids', 'resource_pool_ids'],
  resources: () => import('./stacks/network.js'),
});

const bootstrap = stack({
  name: 'bootstrap',
  stage: 'bootstrap',
  description: 'The bootstrap machine',
  afterBootstrap: 'removed',
  ...ofMachines,
  shapedBy: [...site, 'addresses'],
  variables: [...containers, 'bootstrap_source_uuid'],
  after: ['bootstrap_record'],
  outputs: ['bootstrap_id'],
  resources: () => import('./stacks/bootstrap.js'),
});

const loadBalancers = stack({
  name: 'load-balancers',
  stage: 'post-bootstrap',
  description: 'The HAProxy machine',
  ...ofMachines,
  shapedBy: [...site, 'addresses', 'balancer_setup'],
  variables: [...containers],
  after: ['node_records'],
  outputs: ['balancer_id'],
  resources: () => import('./stacks/load-balancers.js'),
});

const controlPlane = stack({
  name: 'cluster',
  stage: 'cluster',
  description: 'The control plane machines',
  afterBootstrap: 'handed-over',
  ...ofMachines,
  shapedBy: [...site, 'addresses'],
  variables: [...containers, 'master_ignition'],
  after: ['node_records'],
  outputs: ['control_plane_ids'],
  resources: () => import('./stacks/cluster.js'),
});

/** Never handed over: the cluster has no Machines, so more workers come from here. */
const workers = stack({
  name: 'workers',
  stage: 'cluster',
  description: 'The workers',
  ...ofMachines,
  shapedBy: [...site, 'worker_addresses'],
  variables: [...containers, 'worker_ignition'],
  after: ['node_records'],
  outputs: ['worker_ids'],
  resources: () => import('./stacks/workers.js'),
});

/**
 * All that builds a cluster, in the order of `--serial`. Otherwise a step starts as soon as its inputs exist.
 * The addresses and the DNS records are in network/steps.ts.
 */
export const stepsOf = (session: Session): Step[] => [
  placement(session),
  manifests(session),

  network(session),
  ...networkSteps(session),

  ignition(session),
  ...bootstrapRecordSteps(session),
  bootstrapSource(session),
  bootstrap(session),

  (session.settings?.vsphere?.balancer.external ? externalBalancer : loadBalancers)(session),

  controlPlane(session),
  workers(session),
];
