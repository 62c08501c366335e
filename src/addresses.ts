import ipaddr from 'ipaddr.js';

// IPv4 addresses as numbers, and their place in DNS.

export const numberOf = (address: string): number => Buffer.from(ipaddr.IPv4.parse(address).octets).readUInt32BE();

export function addressOf(number: number): string {
  const octets = Buffer.alloc(4);
  octets.writeUInt32BE(number);
  return octets.join('.');
}

/** The addresses that a machine can have: all but the network's own and its broadcast address. */
export const hostsOf = (cidr: string): { first: number; last: number } => ({
  first: numberOf(String(ipaddr.IPv4.networkAddressFromCIDR(cidr))) + 1,
  last: numberOf(String(ipaddr.IPv4.broadcastAddressFromCIDR(cidr))) - 1,
});

export const reverseName = (address: string): string => `${address.split('.').reverse().join('.')}.in-addr.arpa`;

export const isWithin = (name: string, zone: string): boolean => `.${name}`.endsWith(`.${zone}`);

/** The addresses from `first` to `last`, and at most `most` of them. */
export function addressesIn({ first, last }: { first: string; last: string }, most: number): string[] {
  const start = numberOf(first);
  return Array.from({ length: Math.min(most, numberOf(last) - start + 1) }, (_, index) => addressOf(start + index));
}

/** A network's addresses in order, less its first, its last and those that are taken. */
export function* hostsIn(cidr: string, taken: ReadonlySet<string>): Generator<string, undefined> {
  const { first, last } = hostsOf(cidr);
  for (let number = first; number <= last; number++) if (!taken.has(addressOf(number))) yield addressOf(number);
}

export const isIn = (address: string, cidr: string): boolean =>
  ipaddr.IPv4.parse(address).match(ipaddr.IPv4.parseCIDR(cidr));
