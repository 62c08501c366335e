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
