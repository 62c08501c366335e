import { randomBytes, randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { addressAt, sizeOf } from '../../account/cidr.js';
import { hex } from '../../account/identity.js';
import type { Machine, Network, Port } from '../../account/model.js';
import { put, remove, type Step, type Tables, update } from '../../account/operations.js';
import { type App, body, type Call, emptyList, query, refuse, text } from '../http.js';
import { tagList } from '../platform/tagging.js';
import { imageSizeGb, storageTier } from './images.js';
import { fixedAddressOf } from './networks.js';
import { visibleKeys } from './ssh-keys.js';
import { volumesOf } from './volumes.js';
import { hostRoom, hrefOf, inWorkspace, newResource, resourceOf, workspaceOf, zoneOf } from './workspaces.js';

const machineShape = {
  serverName: z
    .string()
    .max(47)
    .regex(/^[\w.-]+$/),
  imageID: z.string(),
  memory: z.number().min(2).max(hostRoom.memory, 'no host has that much free'),
  processors: z.number().positive().multipleOf(0.25).max(hostRoom.cores, 'no host has that many free'),
  procType: z.enum(['dedicated', 'shared', 'capped']),
  sysType: z.string().default('s922'),
  networks: z.array(z.strictObject({ networkID: z.string(), networkSecurityGroupIDs: emptyList })).min(1),
  keyPairName: text,
  userData: z
    .base64()
    .max(63 * 1024, 'is limited to 63 KB')
    .default(''),
  storageType: storageTier.default('tier3'),
  userTags: tagList,
  // Clients send these with their default values.
  replicants: z.literal(1).optional(),
  replicantAffinityPolicy: z.literal('none').optional(),
  replicantNamingScheme: z.enum(['prefix', 'suffix']).optional(),
  pinPolicy: z.literal('none').optional(),
  storagePoolAffinity: z.boolean().optional(),
  networkIDs: emptyList,
  volumeIDs: emptyList,
  replicationSites: emptyList,
  vpmemVolumes: emptyList,
};

const invalid = (problem: string) => refuse(400, 'bad_request', problem);

function newPort({ ports }: Tables, network: Network, machine: { id: string; name: string }): Port {
  const taken = new Set(ports.where({ networkId: network.id }).map((port) => port.address));
  // The first addresses are the gateway's and the DHCP server's.
  for (let offset = 5; offset < sizeOf(network.cidr) - 1; offset++) {
    const address = addressAt(network.cidr, offset);
    if (taken.has(address)) continue;
    const mac = ['fa', ...[...randomBytes(5)].map((byte) => byte.toString(16).padStart(2, '0'))].join(':');
    return { id: randomUUID(), networkId: network.id, machineId: machine.id, name: machine.name, mac, address };
  }
  return invalid(`network ${network.name} has no free address`);
}

function boot({ tables, faultFile }: Account, machine: Machine, ports: Port[]): Step[] {
  const set = (patch: Partial<Machine>) => update('machines', machine.id, patch);
  if (faultFile.fails('ibm_pi_instance', machine.name))
    return [['instance.create_to_warning', set({ status: 'ERROR' })]];
  const leases = ports
    .filter(({ networkId }) =>
      tables.dhcpServers.where({ networkId }).some(({ status }) => status === 'ACTIVE' || status === 'BUILD'),
    )
    .map(({ networkId, mac, address }) => put('leases', { id: `${networkId}/${address}`, networkId, mac, address }));
  const started: Step = ['instance.create_to_warning', set({ status: 'ACTIVE', health: 'WARNING' })];
  if (leases.length === 0) return [started];
  return [started, ['dhcp.lease', ...leases], ['instance.lease_to_ok', set({ health: 'OK' })]];
}

async function create(c: Call): Promise<Machine> {
  const asked = await body(c, machineShape);
  const { account } = c.var;
  const { tables } = account;
  const workspace = workspaceOf(c);
  const { serverName: name, sysType, keyPairName: keyName, memory, processors, procType, userData } = asked;
  const image = resourceOf(c, tables.images, 'image', asked.imageID);
  const networks = asked.networks.map(({ networkID }) => resourceOf(c, tables.networks, 'network', networkID));
  const { sysTypes } = zoneOf(workspace.location);

  if (image.state !== 'active' || account.operations.isPending(image.id)) invalid(`image ${image.name} is not active`);
  if (!sysTypes.includes(sysType))
    invalid(`${workspace.location} has no system type ${sysType}, only ${sysTypes.join(', ')}`);
  if (procType === 'dedicated' && !Number.isInteger(processors)) invalid('dedicated processors must be a whole number');
  if (keyName && !visibleKeys(c).some((key) => key.name === keyName)) invalid(`ssh key ${keyName} does not exist`);
  const base = newResource(workspace, tables.machines, { type: 'pvm-instance', name, tags: asked.userTags });
  for (const { id: networkId } of networks) {
    if (tables.ports.find({ networkId, name }))
      refuse(409, 'conflict', `a network interface still holds the name ${name}`);
    if (tables.dhcpServers.find({ networkId, status: 'DELETING' })) invalid(`network ${networkId} is being deleted`);
  }

  const ports = networks.map((network) => newPort(tables, network, base));
  const { storageType } = asked;
  for (const port of ports) tables.ports.put(port);
  tables.volumes.put({
    ...newResource(workspace, tables.volumes, { type: 'volume', name: `${name}-${hex(8)}-boot-0`, tags: [] }),
    size: imageSizeGb,
    diskType: storageType,
    shareable: false,
    boot: true,
    machineIds: [base.id],
  });
  const machine = tables.machines.put({
    ...base,
    ...{ keyName, memory, processors, procType, sysType, storageType, userData },
    status: 'BUILD',
    health: 'PENDING',
    imageId: image.id,
    networks: ports.map(({ id, networkId, mac }) => ({ networkId, mac, portId: id })),
  });
  account.operations.schedule(machine, ...boot(account, machine, ports));
  return machine;
}

function machineView(tables: Tables, machine: Machine) {
  const networks = tables.ports.where({ machineId: machine.id }).map((port) => ({
    networkID: port.networkId,
    networkName: tables.networks.get(port.networkId)?.name,
    networkInterfaceID: port.id,
    macAddress: port.mac,
    ipAddress: fixedAddressOf(tables, port),
    type: fixedAddressOf(tables, port) ? 'fixed' : 'dynamic',
  }));
  const { crn, status, memory, processors, procType, sysType, storageType } = machine;
  return {
    ...{ crn, status, memory, processors, procType, sysType, storageType },
    pvmInstanceID: machine.id,
    serverName: machine.name,
    href: hrefOf('pvm-instances', machine),
    creationDate: machine.createdAt,
    health: { status: machine.health },
    fault: status === 'ERROR' ? { code: 500, message: 'No valid host was found' } : undefined,
    imageID: machine.imageId,
    osType: 'rhel',
    diskSize: imageSizeGb,
    pinPolicy: 'none',
    placementGroup: 'none',
    networks,
    addresses: networks,
    userTags: machine.tags,
  };
}

export function machineRoutes(app: App, { tables, operations }: Account): void {
  const path = `${inWorkspace}/pvm-instances`;
  const machineOf = (c: Call) => resourceOf(c, tables.machines, 'pvm-instance');
  const detail = (machine: Machine) => ({
    ...machineView(tables, machine),
    networkIDs: machine.networks.map(({ networkId }) => networkId),
    volumeIDs: volumesOf(tables, machine).map(({ id }) => id),
  });

  app.post(path, async (c) => c.json([detail(await create(c))], 201));
  app.get(path, (c) => {
    const machines = tables.machines.where({ workspaceId: workspaceOf(c).id });
    return c.json({ pvmInstances: machines.map((machine) => machineView(tables, machine)) });
  });
  app.get(`${path}/:id`, (c) => c.json(detail(machineOf(c))));
  app.delete(`${path}/:id`, (c) => {
    const { delete_data_volumes } = query(c, { delete_data_volumes: z.stringbool().default(false) });
    const machine = machineOf(c);
    if (machine.status === 'DELETING') return c.json({});
    const volumes = volumesOf(tables, machine).filter(
      (volume) => volume.boot || (delete_data_volumes && !volume.shareable),
    );
    tables.machines.update(machine.id, { status: 'DELETING' });
    // Its lease stays until the address is given out again.
    operations.schedule(
      machine,
      ['instance.delete', remove('machines', machine.id), ...volumes.map(({ id }) => remove('volumes', id))],
      ['instance.release_port', ...machine.networks.map(({ portId }) => remove('ports', portId))],
    );
    return c.json({});
  });
}
