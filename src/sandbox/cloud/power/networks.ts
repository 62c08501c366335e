import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { addressAt, overlaps, sizeOf } from '../../account/cidr.js';
import { childCrn } from '../../account/identity.js';
import type { Network, Port } from '../../account/model.js';
import { type Change, remove, type Tables } from '../../account/operations.js';
import { type App, body, type Call, found, refuse } from '../http.js';
import { tagList } from '../platform/tagging.js';
import { hrefOf, inWorkspace, newResource, resourceOf, workspaceOf } from './workspaces.js';

export function addNetwork(
  c: Call,
  { name, tags, cidr, dnsServers }: Pick<Network, 'name' | 'tags' | 'cidr' | 'dnsServers'>,
): Network {
  const workspace = workspaceOf(c);
  const { networks } = c.var.account.tables;
  if (workspace.router !== 'active')
    refuse(500, 'internal_error', 'the Power Edge Router of the workspace is not active');
  const base = newResource(workspace, networks, { type: 'network', name, tags });
  const clash = networks.where({ workspaceId: workspace.id }).find((other) => overlaps(other.cidr, cidr));
  if (clash) refuse(400, 'bad_request', `${cidr} overlaps ${clash.cidr} of network ${clash.name}`);
  return networks.put({ ...base, cidr, dnsServers });
}

export const networkRemoval = ({ leases }: Tables, networkId: string): Change[] => [
  remove('networks', networkId),
  ...leases.where({ networkId }).map(({ id }) => remove('leases', id)),
];

function networkView({ ports, dhcpServers }: Tables, network: Network) {
  const { id: networkId, cidr } = network;
  const total = sizeOf(cidr) - 3;
  const used = ports.where({ networkId }).length;
  return {
    networkID: networkId,
    name: network.name,
    crn: network.crn,
    href: hrefOf('networks', network),
    type: 'vlan',
    vlanID: 100,
    mtu: 1450,
    cidr,
    gateway: addressAt(cidr, 1),
    dnsServers: network.dnsServers,
    dhcpManaged: dhcpServers.find({ networkId }) !== undefined,
    enableDHCP: false,
    ipAddressRanges: [{ startingIPAddress: addressAt(cidr, 2), endingIPAddress: addressAt(cidr, total + 1) }],
    ipAddressMetrics: { total, used, available: total - used, utilization: Math.round((100 * used) / total) },
    userTags: network.tags,
  };
}

/** The Power API knows no address of a port that gets one by DHCP. */
export const fixedAddressOf = ({ dhcpServers }: Tables, port: Port): string | undefined =>
  dhcpServers.find({ networkId: port.networkId }) ? undefined : port.address;

export function networkRoutes(app: App, { tables, operations }: Account): void {
  const { networks, ports, machines, dhcpServers } = tables;
  const portsOf = (c: Call) => ports.where({ networkId: resourceOf(c, networks, 'network').id });
  const portOf = (c: Call, id: string) =>
    found(
      portsOf(c).find((port) => port.id === id),
      `network interface ${id}`,
    );
  const portView = (c: Call, port: Port) => {
    const machine = machines.get(port.machineId);
    return {
      id: port.id,
      name: port.name,
      crn: childCrn(workspaceOf(c).crn, 'network-interface', port.id),
      ipAddress: fixedAddressOf(tables, port) ?? '',
      macAddress: port.mac,
      status: machine ? 'ACTIVE' : 'DOWN',
      instance: machine && { instanceID: machine.id, href: hrefOf('pvm-instances', machine) },
    };
  };

  app.post(`${inWorkspace}/networks`, async (c) => {
    const asked = await body(c, {
      type: z.literal('vlan'),
      name: z.string().regex(/^[\w-]{1,128}$/),
      cidr: z.cidrv4(),
      dnsServers: z.array(z.ipv4()).max(1).default([]),
      userTags: tagList,
    });
    return c.json(networkView(tables, addNetwork(c, { ...asked, tags: asked.userTags })), 201);
  });
  app.get(`${inWorkspace}/networks`, (c) => {
    // The list gives references, which lack the CIDR and the tags.
    const references = networks.where({ workspaceId: workspaceOf(c).id }).map((network) => {
      const { networkID, name, crn, href, type, vlanID, mtu, dhcpManaged, enableDHCP } = networkView(tables, network);
      return { networkID, name, crn, href, type, vlanID, mtu, dhcpManaged, enableDHCP };
    });
    return c.json({ networks: references });
  });
  app.get(`${inWorkspace}/networks/:id`, (c) => c.json(networkView(tables, resourceOf(c, networks, 'network'))));
  app.delete(`${inWorkspace}/networks/:id`, (c) => {
    const { id: networkId, name } = resourceOf(c, networks, 'network');
    if (ports.find({ networkId }) ?? dhcpServers.find({ networkId }))
      refuse(409, 'conflict', `network ${name} has one or more ports in use`);
    operations.apply(networkRemoval(tables, networkId));
    return c.json({});
  });

  const interfaces = '/v1/networks/:id/network-interfaces';
  app.get(interfaces, (c) => c.json({ interfaces: portsOf(c).map((port) => portView(c, port)) }));
  app.get(`${interfaces}/:port`, (c) => c.json(portView(c, portOf(c, c.req.param('port')))));
  app.delete(`${interfaces}/:port`, (c) => {
    const port = portOf(c, c.req.param('port'));
    if (machines.get(port.machineId))
      refuse(409, 'conflict', `network interface ${port.id} is attached to ${port.name}`);
    ports.delete(port.id);
    return c.json({});
  });
}
