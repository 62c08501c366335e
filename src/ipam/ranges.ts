import ipaddr from 'ipaddr.js';

const numberOf = (address: string): number => Buffer.from(ipaddr.IPv4.parse(address).octets).readUInt32BE();
const addressOf = (number: number): string => ipaddr.IPv4.parse(String(number)).toString();

/** The addresses from `first` to `last`, and at most `most` of them. */
export function addressesIn({ first, last }: { first: string; last: string }, most: number): string[] {
  const start = numberOf(first);
  return Array.from({ length: Math.min(most, numberOf(last) - start + 1) }, (_, index) => addressOf(start + index));
}

/** A network's addresses in order, less its first, its last and those that are taken. */
export function* hostsIn(cidr: string, taken: ReadonlySet<string>): Generator<string, undefined> {
  const end = numberOf(ipaddr.IPv4.broadcastAddressFromCIDR(cidr).toString());
  for (let number = numberOf(ipaddr.IPv4.networkAddressFromCIDR(cidr).toString()) + 1; number < end; number++)
    if (!taken.has(addressOf(number))) yield addressOf(number);
}

export const isIn = (address: string, cidr: string): boolean =>
  ipaddr.IPv4.parse(address).match(ipaddr.IPv4.parseCIDR(cidr));
