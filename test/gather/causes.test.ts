import { expect, test } from 'vitest';
import { likelyCauses } from '../../dist/stages/powervs/gather/causes.js';

const machineNetwork = '192.168.18.0/24';
const names = ['id-bootstrap', 'id-master-0', 'id-master-1'];
const addresses = names.map((_, index) => `192.168.18.${index + 10}`);

function balancer(name, pools, clients) {
  const ports = Object.values(pools);
  const rule = (direction, port, cidr_block) => ({
    direction,
    protocol: 'tcp',
    port_min: port,
    port_max: port,
    remote: { cidr_block },
  });
  return {
    name,
    status: 'active',
    hostname: `${name}.lb.example`,
    rules: ports.flatMap((port) => [rule('inbound', port, clients), rule('outbound', port, machineNetwork)]),
    listeners: Object.entries(pools).map(([pool, port]) => ({ pool, port })),
    pools: Object.entries(pools).map(([pool, port]) => ({
      name: pool,
      members: addresses.map((address) => ({ address, port, health: 'ok' })),
    })),
  };
}

const healthy = () => ({
  cluster: {
    infraId: 'id',
    domain: 'demo.example.com',
    machineNetwork,
    publicBalancerName: 'outer',
    privateBalancerName: 'inner',
    masters: names.slice(1).map((name) => ({ name })),
  },
  stages: ['bootstrap', 'post-bootstrap', 'cluster'].map((name) => ({ name, status: 'applied' })),
  waitingFor: 'the API',
  now: new Date('2026-01-02'),
  evidence: {
    machines: names.map((name) => ({ name, status: 'ACTIVE', macs: [`mac-${name}`] })),
    leases: names.map((name, index) => ({ mac: `mac-${name}`, address: addresses[index] })),
    balancers: [
      balancer('inner', { api: 6443, 'machine-config': 22623 }, '192.168.0.0/16'),
      balancer('outer', { api: 6443 }, '198.51.100.0/24'),
    ],
    records: [
      { name: 'api-int.demo.example.com', content: 'inner.lb.example' },
      { name: 'api.demo.example.com', content: 'outer.lb.example' },
    ],
    connections: ['VPC', 'workspace'].map((network) => ({ gateway: 'tg', network, status: 'attached' })),
    certificatesExpire: new Date('2026-01-03'),
    urlHasExpired: false,
    unreadable: [],
  },
});

function fault(evidence, faulted = addresses) {
  for (const member of evidence.balancers.flatMap(({ pools }) => pools).flatMap(({ members }) => members))
    if (faulted.includes(member.address)) member.health = 'faulted';
}

function causesAfter(change) {
  const subject = healthy();
  change(subject.evidence, subject);
  return likelyCauses(subject).map(({ problem }) => problem);
}

test.each([
  ['id-bootstrap does not exist', (e) => e.machines.shift()],
  ['id-master-0 is in ERROR (no host)', (e) => Object.assign(e.machines[1], { status: 'ERROR', fault: 'no host' })],
  ['id-master-0 is SHUTOFF', (e) => Object.assign(e.machines[1], { status: 'SHUTOFF' })],
  ['id-master-1 has no DHCP lease', (e) => e.leases.pop()],
  ['outer does not exist', (e) => e.balancers.pop()],
  ['inner is failed', (e) => Object.assign(e.balancers[0], { status: 'failed' })],
  ['inner has no listener on port 22623', (e) => e.balancers[0].listeners.pop()],
  ['inner has no outbound security rule for port 22623', (e) => e.balancers[0].rules.pop()],
  ['outer has no inbound security rule for port 6443', (e) => e.balancers[1].rules.shift()],
  [
    'inner has no inbound security rule for port 6443',
    (e) => Object.assign(e.balancers[0].rules[0].remote, { cidr_block: '192.168.18.0/25' }),
  ],
  ['api-int.demo.example.com has no DNS record', (e) => e.records.shift()],
  [
    'api-int.demo.example.com points at outer.lb.example',
    (e) => Object.assign(e.records[0], { content: 'outer.lb.example' }),
  ],
  ['no attached connection to the workspace', (e) => e.connections.pop()],
  ['no attached connection to the VPC', (e) => Object.assign(e.connections[0], { status: 'failed' })],
  ['share no transit gateway', (e) => Object.assign(e.connections[0], { gateway: 'other' })],
  ['inner has no members in pool machine-config', (e) => e.balancers[0].pools[1].members.splice(0)],
  ['no member for id-bootstrap in pool api', (e) => e.balancers[1].pools[0].members.shift()],
  ['certificates in bootstrap.ign expired', (e) => Object.assign(e, { certificatesExpire: new Date('2026-01-01') })],
  ['URL of its Ignition config has expired', (e) => Object.assign(e, { urlHasExpired: true })],
  ['bootstrap machine runs, but is healthy in no pool', () => undefined],
  [
    'Stage post-bootstrap has not been applied',
    (e, { stages }) => [e.balancers.splice(0), Object.assign(stages[1], { status: 'pending' })],
  ],
  ['could not be read (records: 403)', (e) => Object.assign(e, { records: undefined, unreadable: ['records: 403'] })],
])('with no member healthy, the one cause is: %s', (expected, change) => {
  expect(causesAfter((evidence, subject) => [fault(evidence), change(evidence, subject)])).toEqual([
    expect.stringContaining(expected),
  ]);
});

test('a URL that expired after the machine fetched it is no cause', () => {
  const causes = causesAfter((evidence) => fault(Object.assign(evidence, { urlHasExpired: true }), addresses.slice(1)));
  expect(causes).toEqual([expect.stringContaining('has not come up on id-master-0, id-master-1')]);
});

test('a bootstrap machine that has handed over is no cause', () => {
  expect(causesAfter((evidence) => fault(evidence, addresses.slice(0, 1)))).toEqual([
    'The infrastructure is healthy. Still waiting for the API',
  ]);
});

test('a failed machine comes before the stage that it left unfinished', () => {
  const causes = causesAfter(({ machines }, { stages }) => {
    machines[1].status = 'ERROR';
    stages[2].status = 'incomplete';
  });
  expect(causes).toEqual(['Machine id-master-0 is in ERROR.', 'Stage cluster did not finish.']);
});
