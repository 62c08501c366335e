import ipaddr from 'ipaddr.js';
import * as z from 'zod';
import type { Checked } from './check.js';
import { textWhere, unsupportedOn, wholeNumber } from './fields.js';
import { fieldName, type Path, type Problems, quoted } from './problems.js';

const defaults = { clusterNetwork: '10.128.0.0/14', serviceNetwork: '172.30.0.0/16' };
const defaultJoinSubnet = '100.64.0.0/16';
const otherOvnSubnets = ['100.88.0.0/16', '169.254.0.0/17'];

const mostNetworks = 100;

const prefixOf = (cidr: string): number => ipaddr.IPv4.parseCIDR(cidr)[1];

export function overlap(a: string, b: string): boolean {
  const [[first, firstPrefix], [second, secondPrefix]] = [ipaddr.IPv4.parseCIDR(a), ipaddr.IPv4.parseCIDR(b)];
  return first.match(second, Math.min(firstPrefix, secondPrefix));
}

export function cidrWhere(problemWithPrefix?: (prefix: number) => string | undefined): z.ZodString {
  const fix = 'Write an IPv4 network such as 192.168.0.0/24';
  return textWhere((value) => {
    if (ipaddr.IPv6.isValidCIDR(value)) return `is IPv6, which is not supported. ${fix}`;
    if (!ipaddr.IPv4.isValidCIDRFourPartDecimal(value)) return `${quoted(value)} is not a CIDR. ${fix}`;
    const prefix = prefixOf(value);
    const network = `${ipaddr.IPv4.networkAddressFromCIDR(value)}/${prefix}`;
    return (
      problemWithPrefix?.(prefix) ??
      (network === value ? undefined : `${value} is not a network address. Use ${network}`)
    );
  }).describe(fix);
}

const serviceCidr = cidrWhere((prefix) =>
  prefix >= 12 ? undefined : `is larger than a /12. Use a network such as ${defaults.serviceNetwork}`,
);
const clusterNetworks = z.array(
  z.object({ cidr: cidrWhere(), hostPrefix: wholeNumber(1).optional(), hostSubnetLength: wholeNumber(1).optional() }),
);
const networkType = textWhere((value) =>
  /^(OpenShiftSDN|Kuryr)$/i.test(value) ? `${value} is no longer supported. Use OVNKubernetes` : undefined,
);

export const networkingSchema = (platform: string, machineCidr: z.ZodString) =>
  z.object({
    networkType: networkType.optional(),
    machineNetwork: z.array(z.object({ cidr: machineCidr })).optional(),
    clusterNetwork: clusterNetworks.optional(),
    serviceNetwork: z.array(serviceCidr).optional(),
    ovnKubernetesConfig: z
      .looseObject({ ipv4: z.looseObject({ internalJoinSubnet: cidrWhere().optional() }).optional() })
      .optional(),
    clusterNetworkMTU: unsupportedOn(platform),
    // Old spellings, which OpenShift reads when the new one is unset.
    type: networkType.optional(),
    machineCIDR: machineCidr.optional(),
    clusterNetworks: clusterNetworks.optional(),
    serviceCIDR: serviceCidr.optional(),
  });

type Networking = Checked<z.output<ReturnType<typeof networkingSchema>>>;

export interface Network {
  cidr: string;
  path: Path;
  isDefault?: boolean;
}

const at = (...path: Path): Path => ['networking', ...path];

const network = (cidr: string | undefined, ...path: Path): Network[] => (cidr ? [{ cidr, path: at(...path) }] : []);

/** Checks the networks against each other and returns the machine networks. */
export function resolveMachineNetworks(networking: Networking, machineNetwork: string, problems: Problems): Network[] {
  const unset = { ...defaults, machineNetwork };
  const choose = (name: keyof typeof unset, given: Network[], oldName: string, old: Network[]): Network[] => {
    if (given.length > 0) {
      if (old[0] && old[0].cidr !== given[0]?.cidr)
        problems.add(at(oldName), `disagrees with ${name}, which replaces it. Remove one`);
      return given;
    }
    if (old.length > 0 || problems.touches(at(name)) || problems.touches(at(oldName))) return old;
    return [{ cidr: unset[name], path: at(name), isDefault: true }];
  };
  const entries = (name: 'machineNetwork' | 'clusterNetwork' | 'clusterNetworks'): Network[] =>
    (networking[name] ?? []).flatMap((entry, index) => network(entry?.cidr, name, index, 'cidr'));
  const services = (networking.serviceNetwork ?? []).flatMap((cidr, index) => network(cidr, 'serviceNetwork', index));

  const machine = choose(
    'machineNetwork',
    entries('machineNetwork'),
    'machineCIDR',
    network(networking.machineCIDR, 'machineCIDR'),
  );
  const cluster = choose('clusterNetwork', entries('clusterNetwork'), 'clusterNetworks', entries('clusterNetworks'));
  const service = choose('serviceNetwork', services, 'serviceCIDR', network(networking.serviceCIDR, 'serviceCIDR'));

  if (service[1]) problems.add(service[1].path, 'is a second service network. Keep one');
  checkHostPrefixes(networking, problems);
  checkOverlaps([...machine, ...cluster, ...service], networking, problems);
  return machine;
}

function usesOvn({ networkType, type }: Networking): boolean {
  return /^OVNKubernetes$/i.test(networkType ?? type ?? 'OVNKubernetes');
}

function checkHostPrefixes(networking: Networking, problems: Problems): void {
  if (!usesOvn(networking)) return;
  const name = networking.clusterNetwork?.length ? 'clusterNetwork' : 'clusterNetworks';
  let first: number | undefined;
  for (const [index, entry] of (networking[name] ?? []).entries()) {
    const path = at(name, index, 'hostPrefix');
    if (!entry?.cidr || problems.touches(path)) continue;
    const hostPrefix = entry.hostPrefix ?? (entry.hostSubnetLength && 32 - entry.hostSubnetLength);
    const least = prefixOf(entry.cidr);
    if (hostPrefix === undefined)
      problems.add(path, "is missing. Set the prefix length of each node's share, such as 23");
    else if (hostPrefix < least || hostPrefix > 32)
      problems.add(path, `does not fit in ${entry.cidr}. Use ${least} to 32`);
    else if (first && hostPrefix !== first) problems.add(path, `differs from the first entry's. Use ${first}`);
    first ??= hostPrefix;
  }
}

function checkOverlaps(networks: Network[], networking: Networking, problems: Problems): void {
  if (networks.length > mostNetworks) {
    problems.add(at(), `has ${networks.length} networks. Use at most ${mostNetworks}`);
    return;
  }
  const joinSubnet = networking.ovnKubernetesConfig?.ipv4?.internalJoinSubnet ?? defaultJoinSubnet;
  const reserved = usesOvn(networking) ? [joinSubnet, ...otherOvnSubnets] : [];
  // Defaults go first, so that an overlap is reported on a line that the user wrote.
  const ordered = networks.toSorted((a, b) => Number(!a.isDefault) - Number(!b.isDefault));
  for (const [index, { cidr, path }] of ordered.entries()) {
    const other = ordered.find((earlier, position) => position < index && overlap(earlier.cidr, cidr));
    const ovn = reserved.find((subnet) => overlap(subnet, cidr));
    if (other) {
      const name = `${other.isDefault ? 'the default ' : ''}${fieldName(other.path)}`;
      problems.add(path, `${cidr} overlaps ${name} (${other.cidr}). Choose another range for one of them`);
    }
    if (ovn) problems.add(path, `${cidr} overlaps ${ovn}, which OVN-Kubernetes uses. Choose another range`);
  }
}
