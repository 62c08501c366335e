import ipaddr from 'ipaddr.js';
import { addressOf, hostsOf, numberOf } from '../addresses.js';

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
