import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { addressAt } from '../../account/cidr.js';
import { hex, named } from '../../account/identity.js';
import type { DhcpServer } from '../../account/model.js';
import { remove, update } from '../../account/operations.js';
import { type App, body, emptyList, refuse } from '../http.js';
import { addNetwork, networkRemoval } from './networks.js';
import { inWorkspace, resourceOf, workspaceOf } from './workspaces.js';

export function dhcpRoutes(app: App, { tables, operations, faultFile }: Account): void {
  const { dhcpServers, networks, leases, machines, ports } = tables;
  const path = `${inWorkspace}/services/dhcp`;
  const view = ({ id, status, networkId }: DhcpServer) => ({
    id,
    status,
    network: { id: networkId, name: networks.get(networkId)?.name },
  });

  function leasesOf({ networkId }: DhcpServer) {
    const cidr = networks.get(networkId)?.cidr;
    const stale = faultFile.last.staleLease && cidr ? [{ address: addressAt(cidr, 2), mac: 'fa:00:00:00:00:00' }] : [];
    const newestFirst = leases.where({ networkId }).reverse();
    return [...stale, ...newestFirst].map(({ address, mac }) => ({ instanceIP: address, instanceMacAddress: mac }));
  }

  app.post(path, async (c) => {
    const { name, cidr, dnsServer, snatEnabled } = await body(c, {
      name: z
        .string()
        .regex(/^[A-Za-z0-9-]+$/)
        .default(hex(32)),
      cidr: z.cidrv4().default('192.168.0.0/24'),
      dnsServer: z.ipv4().default('127.0.0.1'),
      snatEnabled: z.boolean().default(true),
      networkSecurityGroupIDs: emptyList,
    });
    const { id: networkId, workspaceId } = addNetwork(c, {
      name: `DHCPSERVER${name}_Private`,
      tags: [],
      cidr,
      dnsServers: [dnsServer],
    });
    const server = dhcpServers.put({ ...named(name), workspaceId, networkId, status: 'BUILD', snat: snatEnabled });
    const status = faultFile.fails('ibm_pi_dhcp', name) ? 'ERROR' : 'ACTIVE';
    operations.schedule(server, ['dhcp.create', update('dhcpServers', server.id, { status })]);
    return c.json(view(server), 202);
  });
  app.get(path, (c) => c.json(dhcpServers.where({ workspaceId: workspaceOf(c).id }).map(view)));
  app.get(`${path}/:id`, (c) => {
    const server = resourceOf(c, dhcpServers, 'dhcp server');
    return c.json({ ...view(server), leases: leasesOf(server) });
  });
  app.delete(`${path}/:id`, (c) => {
    const server = resourceOf(c, dhcpServers, 'dhcp server');
    const attached = ports.where({ networkId: server.networkId });
    const user = attached.find((port) => machines.get(port.machineId));
    if (user) refuse(400, 'bad_request', `the network of dhcp server ${server.id} is attached to ${user.name}`);
    if (server.status !== 'DELETING') {
      const networkStays = attached.length > 0 || faultFile.last.dhcpNetworkOutlivesServer;
      const network = networkStays ? [] : networkRemoval(tables, server.networkId);
      dhcpServers.update(server.id, { status: 'DELETING' });
      operations.schedule(server, ['dhcp.delete', remove('dhcpServers', server.id), ...network]);
    }
    return c.json({}, 202);
  });
}
