import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { blip, failure, lostCall, outages, requests, slow } from './faults.ts';

const collections = fc.constantFrom(
  ...['serviceids', 'apikeys', 'policies', 'resource_instances', 'resource_keys', 'tags', 'dns_records'],
  ...['ssh-keys', 'cos-images', 'services/dhcp', 'pvm-instances', 'transit_gateways', 'connections'],
  ...['vpcs', 'subnets', 'security_groups', 'rules', 'load_balancers', 'pools', 'listeners', 'members'],
);
const replies = [{ status: 429 }, ...outages];
const anyCall = blip(['', '^/pcloud/', '^/v1/load_balancers', '^/v2/resource_'], 150);
const post = lostCall(
  'POST',
  collections.map((name) => `/${name}(/|/attach)?$`),
);
const put = lostCall('PUT', fc.constantFrom('/members$', '^/[^/]+$', 'bootstrap\\.ign$'));
const deletion = lostCall(
  'DELETE',
  collections.map((name) => `/${name}/[^/]+$`),
);

export const powervs = {
  fixture: 'demo',
  /** The account gets what the config says exists. */
  async prepare(rig) {
    const { exitCode, stderr } = await rig.start('validate');
    assert.equal(exitCode, 0, stderr);
  },
  machineKind: 'ibm_pi_instance',
  uniquelyNamed: ['ibm_pi_instance', 'ibm_resource_instance', 'ibm_iam_service_id', 'ibm_is_lb'],
  nodesOf: (machines) => machines,

  creating: fc.record({
    requests: requests([anyCall, post, post, post, put], replies),
    // Only what the installer makes: the names leave out the running cluster's own machines, balancer and storage.
    fail: failure(
      { kind: 'ibm_pi_instance', name: '-master-' },
      { kind: 'ibm_pi_instance', name: '-bootstrap$' },
      { kind: 'ibm_is_lb', name: 'loadbalancer' },
      ...['ibm_resource_instance', 'ibm_pi_image', 'ibm_pi_dhcp', 'ibm_is_vpc', 'ibm_is_subnet'].map((kind) => ({
        kind,
      })),
      ...['ibm_tg_gateway', 'ibm_tg_connection'].map((kind) => ({ kind })),
    ),
    latencies: slow('image.import', 'instance.create_to_warning', 'lb.create', 'dhcp.create', 'workspace.create'),
  }),
  deleting: fc.record({
    requests: requests([anyCall, deletion, deletion], replies),
    latencies: slow('instance.delete', 'lb.delete', 'dhcp.delete', 'workspace.delete'),
  }),
};
