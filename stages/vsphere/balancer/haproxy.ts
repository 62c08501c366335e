import { mostWorkers } from '../../../src/config/vsphere/types.js';
import { bootstrapLabel, controlPlaneLabel, workerLabel } from '../network/hosts.js';

export const statusPort = 9000;

/** What the config depends on. Ignition runs once, so the bootstrap machine's address and the workers are not here. */
export interface Balancing {
  domain: string;
  address: string;
  controlPlane: string[];
  machineNetwork: string;
  /** Unset means anyone. */
  apiAllowedCidrs?: string[] | undefined;
  /** Each as `address:port`. */
  resolvers: string[];
}

const section = (heading: string, lines: string[]): string =>
  [heading, ...lines.map((line) => `  ${line}`), ''].join('\n');

const onlyFrom = (cidrs: string[]): string[] => [
  ...[...new Set(cidrs)].map((cidr) => `acl allowed src ${cidr}`),
  'tcp-request connection reject unless allowed',
];

/** Machines that come and go are listed by name: one is a backend for as long as it has a DNS record. */
export function haproxyConfig(balancing: Balancing): string {
  const { domain, address, controlPlane, machineNetwork, apiAllowedCidrs, resolvers } = balancing;
  const listen = (name: string, port: number, lines: string[]): string =>
    section(`listen ${name}`, [`bind ${address}:${port}`, ...lines]);
  const named = (label: string, port: number): string =>
    `server ${label} ${label}.${domain}:${port} resolvers nodes resolve-prefer ipv4 init-addr none check`;
  const masters = (port: number): string[] =>
    controlPlane.map((master, index) => `server ${controlPlaneLabel(index)} ${master}:${port} check`);
  const ingress = (name: string, port: number): string =>
    listen(name, port, [
      'balance source',
      'option allbackups',
      ...Array.from({ length: mostWorkers }, (_, index) => named(workerLabel(index), port)),
      ...masters(port).map((server) => `${server} backup`),
    ]);
  const apiClients = apiAllowedCidrs ? onlyFrom([machineNetwork, ...apiAllowedCidrs]) : [];

  return [
    section('global', ['log stdout format raw daemon notice']),
    section('resolvers nodes', [
      ...resolvers.map((resolver, index) => `nameserver dns-${index} ${resolver}`),
      'timeout resolve 10s',
      'timeout retry 2s',
      // Only "no such name" takes a machine out. Through any failure of DNS the last answer stands.
      'hold nx 5s',
      ...['timeout', 'refused', 'other'].map((failure) => `hold ${failure} 20d`),
    ]),
    section('defaults', [
      'mode tcp',
      'log global',
      'retries 3',
      // A machine that has just gone costs a client a retry on another, and no error.
      'option redispatch 1',
      'timeout connect 5s',
      'timeout check 10s',
      'timeout client 1d',
      'timeout server 1d',
      'timeout tunnel 1d',
      'default-server inter 5s fall 3 rise 1',
    ]),
    listen('api', 6443, [
      ...apiClients,
      'balance roundrobin',
      'option httpchk GET /readyz',
      'http-check expect status 200',
      ...[named(bootstrapLabel, 6443), ...masters(6443)].map((server) => `${server} check-ssl verify none`),
    ]),
    listen('machine-config', 22623, [
      ...onlyFrom([machineNetwork]),
      'balance roundrobin',
      named(bootstrapLabel, 22623),
      ...masters(22623),
    ]),
    ingress('ingress-http', 80),
    ingress('ingress-https', 443),
    listen('status', statusPort, [...apiClients, 'mode http', 'timeout client 30s', 'stats enable', 'stats uri /']),
  ].join('\n');
}
