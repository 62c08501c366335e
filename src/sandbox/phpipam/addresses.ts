import { addressAt, contains, sizeOf } from '../account/cidr.js';
import type { Tables } from '../account/operations.js';
import type { ExistingSite } from '../vsphere/existing.js';
import type { IpamAddress, IpamSubnet } from '../vsphere/model.js';
import { nextId } from '../vsphere/tree.js';

export const addAddress = (tables: Tables, address: Omit<IpamAddress, 'id'>): Readonly<IpamAddress> =>
  tables.ipamAddresses.put({ ...address, id: nextId(tables, '') });

export const hostCount = ({ cidr }: IpamSubnet): number => sizeOf(cidr) - 2;

export function firstFree(tables: Tables, subnet: IpamSubnet): string | undefined {
  const taken = new Set(tables.ipamAddresses.where({ subnetId: subnet.id }).map(({ ip }) => ip));
  for (let offset = 1; offset <= hostCount(subnet); offset++) {
    if (!taken.has(addressAt(subnet.cidr, offset))) return addressAt(subnet.cidr, offset);
  }
  return undefined;
}

/** The subnet is the machine network, and the site's own servers in it are on record. */
export function seedIpam(tables: Tables, site: ExistingSite): void {
  const { phpipam, machineNetwork: cidr, gateway } = site;
  if (!phpipam) return;
  const { hostname, port } = new URL(phpipam.url);
  const subnetId = String(phpipam.subnetId);
  tables.serverNames.put({ id: `${hostname}:${port || 443}`, service: 'phpipam' });
  tables.ipamApps.put({ id: phpipam.app });
  if (tables.ipamSubnets.get(subnetId)) return;
  tables.ipamSubnets.put({ id: subnetId, cidr });
  for (const ip of new Set([gateway, ...site.nameservers, ...(site.userBalancer ? [site.userBalancer] : [])])) {
    const fields =
      ip === gateway ? { description: 'Gateway', is_gateway: '1' } : { description: 'Server', is_gateway: '0' };
    if (contains(cidr, `${ip}/32`)) addAddress(tables, { subnetId, ip, fields });
  }
}
