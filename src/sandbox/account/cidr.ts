import ipaddr from 'ipaddr.js';

interface Range {
  first: number;
  size: number;
}

function rangeOf(cidr: string): Range {
  const first = Buffer.from(ipaddr.IPv4.networkAddressFromCIDR(cidr).toByteArray()).readUInt32BE();
  return { first, size: 2 ** (32 - ipaddr.IPv4.parseCIDR(cidr)[1]) };
}

export const sizeOf = (cidr: string): number => rangeOf(cidr).size;

export function addressAt(cidr: string, offset: number): string {
  return ipaddr.IPv4.parse(String(rangeOf(cidr).first + offset)).toString();
}

export function contains(outer: string, inner: string): boolean {
  const [a, b] = [rangeOf(outer), rangeOf(inner)];
  return a.first <= b.first && b.first + b.size <= a.first + a.size;
}

export const overlaps = (a: string, b: string): boolean => contains(a, b) || contains(b, a);

/** The first block of `size` addresses in `prefix` that overlaps none of those taken. */
export function freeBlock(prefix: string, size: number, taken: readonly string[]): string | undefined {
  for (let offset = 0; offset + size <= sizeOf(prefix); offset += size) {
    const block = `${addressAt(prefix, offset)}/${32 - Math.log2(size)}`;
    if (!taken.some((other) => overlaps(block, other))) return block;
  }
  return undefined;
}
