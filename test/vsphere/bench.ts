import { onTestFinished } from 'vitest';
import { sweep } from '../../src/engine/sweep.js';
import { addFolder, addPool, addVm } from '../../src/sandbox/vsphere/builders.js';
import { siteInventory } from '../../src/sandbox/vsphere/inventory.js';
import { label } from '../../src/sandbox/vsphere/tags.js';
import { vsphereKinds } from '../../src/vsphere/kinds/index.js';
import { connectVcenter } from '../../src/vsphere/vcenter.js';
import { openSite, usualSite } from '../sandbox/site-fixture.ts';

export const infraId = 'demo-x7k2p';
export const pace = { signal: new AbortController().signal, interval: (ms) => ms / 1000, waitingFor() {} };
export const domain = { ...usualSite.failureDomains[0], name: 'a', region: 'east', zone: 'east-a', tagIds: [] };

/** The sandbox's vCenter in this process, a client for it, and ways to put objects there behind the client's back. */
export async function openBench(changes = {}) {
  const site = await openSite(changes);
  const { tables, idAt } = site;
  const clients = [];
  onTestFinished(async () => {
    await Promise.all(clients.map((client) => client.close()));
    await site.close();
  });

  function connect(others = {}) {
    const { host: server, user, password } = usualSite.vcenter;
    const trust = { insecure: false, authorities: [site.ca] };
    const client = connectVcenter({ server, user, password, trust, env: site.env, ...pace, ...others });
    clients.push(client);
    return client;
  }
  const vcenter = connect();

  /** The calls since the last look at them, by the paths that faults go by. */
  const received = [];
  const receive = site.account.receive.bind(site.account);
  site.account.receive = (request) => {
    received.push(request.path);
    return receive(request);
  };

  function own(object, stage, owner = infraId, category = `installer-${owner}`) {
    label(tables, object.id, category, `installer.resource-owner:${owner}`);
    label(tables, object.id, category, `installer.stage:${stage}`);
    return object;
  }

  /** What the network stage makes, and a way to add machines to it. */
  function network(id = infraId) {
    const folder = own(addFolder(tables, idAt('/DC/vm'), id), 'network', id);
    const pool = own(addPool(tables, idAt('/DC/host/Cluster/Resources'), id), 'network', id);
    const machine = (role, others = {}) =>
      addVm(tables, {
        name: `${id}-${role}`,
        parentId: folder.id,
        poolId: pool.id,
        powerState: 'poweredOn',
        ...others,
      });
    return { folder, pool, machine };
  }

  return {
    ...site,
    vcenter,
    connect,
    own,
    network,
    calls: () => received.splice(0),
    contents: () => siteInventory(tables).sort((a, b) => a.id.localeCompare(b.id)),
    kind: (type, scope = {}) => vsphereKinds(vcenter, { infraId, ...scope }).find((kind) => kind.type === type),
    sweep: (scope = {}, options = {}) =>
      sweep(vsphereKinds(vcenter, { infraId, ...scope }), { pace, onDeleted() {}, ...options }),
  };
}

/** Attaches a second disk, as the storage driver or a user would. */
export function attachDisk(tables, machine, others = {}) {
  const { devices } = tables.vms.get(machine.id);
  const disks = devices.filter(({ type }) => type === 'VirtualDisk');
  const disk = { ...disks[0], key: 2000 + disks.length, unitNumber: disks.length, fileName: '[Store] data.vmdk' };
  tables.vms.update(machine.id, { devices: [...devices, { ...disk, ...others }] });
}

export const addVolume = (tables, name, clusterId, storagePolicyId = undefined) =>
  tables.cnsVolumes.put({
    ...{ id: `id-${name}`, name, clusterId, storagePolicyId, capacityMb: 1 },
    datastoreId: tables.entities.find({ type: 'Datastore' }).id,
  });
