import fc from 'fast-check';

const between = (min, max) => fc.integer({ min, max });
const some = (arbitrary, minLength, maxLength) => fc.array(arbitrary, { minLength, maxLength, size: 'max' });
const oneIn = (count, arbitrary) =>
  fc.oneof({ arbitrary, weight: 1 }, { arbitrary: fc.constant(undefined), weight: count - 1 });

const collections = [
  ...['serviceids', 'apikeys', 'policies', 'resource_instances', 'resource_keys', 'tags', 'dns_records'],
  ...['ssh-keys', 'cos-images', 'services/dhcp', 'pvm-instances', 'transit_gateways', 'connections'],
  ...['vpcs', 'subnets', 'security_groups', 'rules', 'load_balancers', 'pools', 'listeners', 'members'],
];
const outcome = fc.constantFrom({ status: 429 }, ...[500, 502, 503, 504].map((status) => ({ status })), {
  reset: true,
});
const anyCall = fc.constantFrom('', '^/pcloud/', '^/v1/load_balancers', '^/v2/resource_');

/** A fault of a few calls, whichever they are. */
const blip = fc.record({ path: anyCall, skip: between(0, 150), times: between(1, 2) });

/** A fault of one create or delete, which may be carried out all the same. */
const lostCall = (deleting) =>
  fc.record({
    method: deleting ? fc.constant('DELETE') : fc.constant('POST'),
    path: fc.constantFrom(...collections).map((name) => (deleting ? `/${name}/[^/]+$` : `/${name}(/|/attach)?$`)),
    perform: fc.boolean(),
    times: fc.constant(1),
  });
const lostPut = fc.record({
  method: fc.constant('PUT'),
  path: fc.constantFrom('/members$', '^/[^/]+$', 'bootstrap\\.ign$'),
  perform: fc.boolean(),
  times: fc.constant(1),
});
const requests = (...calls) =>
  some(
    fc.tuple(fc.oneof(blip, ...calls), outcome).map(([call, reply]) => ({ ...call, ...reply })),
    2,
    8,
  );

// Only what the installer makes: the names leave out the running cluster's own machines, balancer and storage.
const failure = fc
  .constantFrom(
    { kind: 'ibm_pi_instance', name: '-master-' },
    { kind: 'ibm_pi_instance', name: '-bootstrap$' },
    { kind: 'ibm_is_lb', name: 'loadbalancer' },
    ...['ibm_resource_instance', 'ibm_pi_image', 'ibm_pi_dhcp', 'ibm_is_vpc', 'ibm_is_subnet'].map((kind) => ({
      kind,
    })),
    ...['ibm_tg_gateway', 'ibm_tg_connection'].map((kind) => ({ kind })),
  )
  .map((entry) => ({ ...entry, times: 1 }));

/** Long enough that the run after a kill finds it under way. */
const slow = (...operations) =>
  some(fc.record({ operation: fc.constantFrom(...operations), seconds: fc.constant(8000) }), 0, 1);

const kill = fc.record({
  /** In thousandths of the events of an undisturbed run. */
  at: between(0, 999),
  /** Events come in bursts, and this reaches between them. */
  afterMs: between(0, 80),
  how: fc.constantFrom(
    'SIGINT',
    'SIGTERM',
    'installer',
    'installer and Terraform',
    'installer and Terraform',
    'everything',
  ),
  damage: oneIn(
    3,
    fc.record({ how: fc.constantFrom('lose', 'truncate', 'lose with its record'), pick: between(0, 999) }),
  ),
});

const creating = fc.record({
  requests: requests(lostCall(false), lostCall(false), lostCall(false), lostPut),
  fail: oneIn(2, some(failure, 1, 1)),
  latencies: slow('image.import', 'instance.create_to_warning', 'lb.create', 'dhcp.create', 'workspace.create'),
});
const deleting = fc.record({
  requests: requests(lostCall(true), lostCall(true)),
  latencies: slow('instance.delete', 'lb.delete', 'dhcp.delete', 'workspace.delete'),
});

const scenario = fc.record({
  create: fc.record({ faults: creating, kills: some(kill, 1, 2) }),
  'destroy bootstrap': fc.record({ faults: deleting, kills: some(kill, 1, 1) }),
  'destroy cluster': fc.record({ faults: deleting, kills: some(kill, 1, 1) }),
});

/** All that a seed decides. */
export function scenarioOf(seed) {
  const [phases] = fc.sample(fc.noBias(scenario), { seed, numRuns: 1 });
  return { engine: seed % 2 ? 'terraform' : 'tofu', phases };
}
