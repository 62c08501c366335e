import type { Step } from '../../../src/engine/steps.js';
import { type Session, stack, task } from '../declare.js';
import { balancerDuties } from './by-hand.js';
import { bootstrapLabel } from './hosts.js';
import { phpIpamOf } from './site.js';

const stacks = () => import('../stacks/records.js');

const addresses = task({
  name: 'addresses',
  stage: 'network',
  description: 'An IP address for each machine',
  always: true,
  inputs: ['cluster', 'placement'],
  outputs: ['addresses', 'worker_addresses', 'registries'],
  outdated({ worker_addresses: { length } }, { config: { compute } }) {
    const reason = `it has addresses for ${length} of the ${compute.replicas} workers in install-config.yaml`;
    return length < compute.replicas ? { worker_addresses: reason } : {};
  },
  run: async (_, session, pace) => (await import('./addresses.js')).assignAddresses(session, pace),
});

const balancerSetup = task({
  name: 'balancer-setup',
  description: "The balancer's image, name servers and clients",
  always: true,
  inputs: [],
  outputs: ['balancer_setup'],
  run: async (_, session) => ({ balancer_setup: (await import('../balancer/setup.js')).balancerSetup(session) }),
});

const dnsZones = task({
  name: 'dns-zones',
  stage: 'network',
  description: 'The zones that take the records',
  always: true,
  inputs: ['addresses', 'worker_addresses'],
  outputs: ['dns_zones'],
  run: async (addressing, session) => ({
    dns_zones: await (await import('./zones.js')).findZones(session, addressing),
  }),
});

const clusterRecords = stack({
  name: 'cluster-records',
  stage: 'network',
  description: 'The api, api-int and *.apps records, and one that names their owner',
  shapedBy: ['cluster', 'addresses', 'dns_zones'],
  variables: [],
  outputs: ['cluster_records'],
  resources: async () => ({ default: (await stacks()).clusterRecords }),
});

const nodeRecords = stack({
  name: 'node-records',
  stage: 'network',
  description: 'The A and PTR records of the balancer and the nodes',
  shapedBy: ['cluster', 'addresses', 'worker_addresses', 'dns_zones'],
  variables: [],
  after: ['cluster_records'],
  outputs: ['node_records'],
  resources: async () => ({ default: (await stacks()).nodeRecords }),
});

const bootstrapRecord = stack({
  name: 'bootstrap-record',
  stage: 'bootstrap',
  description: 'The A and PTR records of the bootstrap machine, which put it in the balancer',
  afterBootstrap: 'removed',
  shapedBy: ['cluster', 'addresses', 'dns_zones'],
  variables: [],
  after: ['cluster_records'],
  outputs: ['bootstrap_record'],
  resources: async () => ({ default: (await stacks()).bootstrapRecord }),
});

const externalRecords = task({
  name: 'external-records',
  stage: 'network',
  description: 'The DNS records of the cluster and its machines, which you make',
  inputs: ['cluster', 'addresses', 'worker_addresses'],
  outputs: ['cluster_records', 'node_records', 'bootstrap_record'],
  async run({ cluster: { domain }, ...addressing }, session, pace) {
    await (await import('./external-dns.js')).awaitExternalRecords(session, addressing, pace);
    return { cluster_records: domain, node_records: domain, bootstrap_record: `${bootstrapLabel}.${domain}` };
  },
});

/** In place of the stack of this name, where the user has a balancer. */
export const externalBalancer = task({
  name: 'load-balancers',
  stage: 'post-bootstrap',
  description: 'What your own balancer must do',
  inputs: ['cluster', 'addresses', 'worker_addresses'],
  outputs: [],
  async run({ cluster, ...addressing }, session) {
    const withBootstrap = !(await session.state.has('handed-over'));
    session.say('info', balancerDuties(addressing, cluster.machineNetwork, { withBootstrap }));
    return {};
  },
});

/** With no settings, as for a graph of any cluster, the steps are those of the usual one. */
const isExternalDns = (session: Session): boolean => session.settings?.vsphere?.dns === 'external';

export function networkSteps(session: Session): Step[] {
  const reserves = Boolean(session.settings?.vsphere && phpIpamOf(session));
  return [
    { ...addresses(session), beyondExport: reserves },
    balancerSetup(session),
    ...(isExternalDns(session)
      ? [{ ...externalRecords(session), beyondExport: true }]
      : [dnsZones, clusterRecords, nodeRecords].map((bind) => bind(session))),
  ];
}

export const bootstrapRecordSteps = (session: Session): Step[] =>
  isExternalDns(session) ? [] : [bootstrapRecord(session)];
