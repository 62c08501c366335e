import { addressOf, hostsOf, numberOf } from '../../addresses.js';
import { present } from '../fields.js';
import { fieldName, type Path, type Problems } from '../problems.js';
import { isAddress } from './schema.js';
import { endsOf, type GivenSettings, hostAndPort } from './settings-schema.js';
import type { VsphereConfig } from './types.js';

/** One address or a run of them, as numbers, and where it was written. */
export interface Span {
  first: number;
  last: number;
  path: Path;
}

const at = (...path: Path): Path => ['vsphere', ...path];

const single = (address: string | undefined, ...path: Path): Span[] =>
  address && isAddress(address) ? [{ first: numberOf(address), last: numberOf(address), path: at(...path) }] : [];

const each = (addresses: (string | undefined)[] = [], ...path: Path): Span[] =>
  addresses.flatMap((address, index) => single(address, ...path, index));

/** What the machines may be given, where the file says it. */
export function machineSpans({ addresses = {} }: GivenSettings): Span[] {
  const [first, last] = addresses.range ? endsOf(addresses.range).map(numberOf) : [];
  const here = ['addresses', 'static'];
  return [
    ...(first === undefined || last === undefined ? [] : [{ first, last, path: at('addresses', 'range') }]),
    ...single(addresses.static?.balancer, ...here, 'balancer'),
    ...single(addresses.static?.bootstrap, ...here, 'bootstrap'),
    ...each(addresses.static?.controlPlane, ...here, 'controlPlane'),
    ...each(addresses.static?.workers, ...here, 'workers'),
  ];
}

export function checkAddresses(given: GivenSettings, config: VsphereConfig | undefined, problems: Problems): void {
  const forms = present((['static', 'range', 'phpipam'] as const).map((form) => given.addresses?.[form] && form));
  if (forms.length === 0 && !problems.touches(at('addresses'))) {
    problems.add(at('addresses'), 'is missing. Give static, range or phpipam, such as "range: 192.0.2.10-192.0.2.40"');
  }
  if (forms.length > 1) problems.add(at('addresses'), `has ${forms.join(' and ')}. Keep one`);

  const spans = machineSpans(given);
  const backwards = spans.find(({ first, last }) => first > last);
  if (backwards) problems.add(backwards.path, 'ends before it starts. Write the lower address first');
  if (forms.length > 1 || backwards) return;

  checkBalancer(given, problems);
  checkDistinct(spans, given, config, problems);
  if (!config) return;
  const { first, last } = hostsOf(config.machineNetwork);
  for (const span of [...single(given.gateway, 'gateway'), ...spans]) {
    if (span.first >= first && span.last <= last) continue;
    const outside = addressOf(span.first < first || span.first > last ? span.first : span.last);
    problems.add(
      span.path,
      `${outside} is not a host address in ${config.machineNetwork}, the machine network of install-config.yaml. Use ${addressOf(first)} to ${addressOf(last)}, or change networking.machineNetwork`,
    );
  }
  checkEnough(given, spans, config, problems);
}

function checkBalancer({ addresses, balancer }: GivenSettings, problems: Problems): void {
  const path = at('addresses', 'static', 'balancer');
  if (!addresses?.static || problems.touches(path) || problems.touches(at('balancer'))) return;
  if (balancer?.external && addresses.static.balancer) {
    problems.add(path, 'is not used beside balancer.external, as no load balancer is built. Remove one');
  } else if (!balancer?.external && !addresses.static.balancer) {
    problems.add(path, "is missing. Give the load balancer's address, or name your own in balancer.external");
  }
}

function checkDistinct(
  spans: Span[],
  given: GivenSettings,
  config: VsphereConfig | undefined,
  problems: Problems,
): void {
  const updateServer = typeof given.dns === 'object' && given.dns.server ? hostAndPort(given.dns.server) : undefined;
  const taken = new Map<number, string>();
  for (const { first } of single(config?.platform.vcenter.server)) taken.set(first, 'vCenter');
  const others = [
    ...single(updateServer?.host, 'dns', 'server'),
    ...each(given.nameservers, 'nameservers'),
    ...single(given.balancer?.external, 'balancer', 'external'),
    ...single(given.gateway, 'gateway'),
  ];
  for (const { first, path } of others) taken.set(first, fieldName(path));
  for (const { first, last, path } of spans) {
    const clash = first === last ? first : [...taken.keys()].find((number) => number >= first && number <= last);
    if (clash !== undefined && taken.has(clash)) {
      problems.add(
        path,
        `${addressOf(clash)} is already the address of ${taken.get(clash)}. Give the machines free addresses`,
      );
    } else {
      taken.set(first, fieldName(path));
    }
  }
}

function checkEnough(given: GivenSettings, [range]: Span[], config: VsphereConfig, problems: Problems): void {
  const { controlPlane, compute } = config;
  const lists = given.addresses?.static;
  for (const [name, { replicas }] of lists
    ? ([
        ['controlPlane', controlPlane],
        ['workers', compute],
      ] as const)
    : []) {
    const path = at('addresses', 'static', name);
    const count = lists?.[name]?.length ?? 0;
    if (count >= replicas || (count === 0 && problems.touches(path))) continue;
    problems.add(
      path,
      `lists ${count}, and install-config.yaml asks for ${replicas} machines. Add ${replicas - count}`,
    );
  }
  if (!given.addresses?.range || !range) return;
  const count = range.last - range.first + 1;
  const own = given.balancer?.external ? ['bootstrap'] : ['the load balancer', 'bootstrap'];
  const needed = own.length + controlPlane.replicas + compute.replicas;
  if (count >= needed) return;
  problems.add(
    range.path,
    `holds ${count}, and ${needed} addresses are needed: ${own.join(', ')}, ${controlPlane.replicas} for the control plane and ${compute.replicas} for workers. Widen it`,
  );
}
