import * as z from 'zod';
import { at, recordsOf, textAt } from '../values.js';
import type { Resource, ResourceType } from './api.js';
import { bareId, inWorkspace, isUnreadable, power, workspaceOf } from './power-api.js';
import { readTags, writeTags } from './tags.js';

const SIZE = ['pi_memory', 'pi_processors', 'pi_sys_type', 'pi_proc_type'];
const POLL_MS = 60_000;

// Not read back: user data, key name, storage type, health to wait for, pin policy and the replication defaults.
const READ_BACK = {
  pi_memory: 'memory',
  pi_processors: 'processors',
  pi_image_id: 'imageID',
  pi_instance_name: 'serverName',
  pi_proc_type: 'procType',
  pi_sys_type: 'sysType',
  pi_storage_pool: 'storagePool',
  pi_storage_pool_affinity: 'storagePoolAffinity',
  instance_id: 'pvmInstanceID',
  health_status: 'health.status',
  min_processors: 'minproc',
  max_processors: 'maxproc',
  min_memory: 'minmem',
  max_memory: 'maxmem',
  pin_policy: 'pinPolicy',
  operating_system: 'operatingSystem',
  os_type: 'osType',
};

const pathOf = (machine: Resource): string => inWorkspace(machine, `pvm-instances/${bareId(machine)}`);

function requestOf(machine: Resource): object {
  const missing = SIZE.find((name) => !machine.get(name));
  if (missing) throw new Error(`${missing} is required for creating pvm instances`);
  const userData = machine.text('pi_user_data');
  return {
    serverName: machine.get('pi_instance_name'),
    imageID: machine.get('pi_image_id'),
    memory: machine.get('pi_memory'),
    processors: machine.get('pi_processors'),
    sysType: machine.get('pi_sys_type'),
    procType: machine.get('pi_proc_type'),
    keyPairName: machine.get('pi_key_pair_name'),
    storageType: machine.get('pi_storage_type'),
    userTags: machine.get('pi_user_tags'),
    userData: z.base64().safeParse(userData).success ? userData || undefined : Buffer.from(userData).toString('base64'),
    replicants: machine.get('pi_replicants'),
    replicantAffinityPolicy: machine.get('pi_replication_policy'),
    replicantNamingScheme: machine.get('pi_replication_scheme'),
    networks: recordsOf(machine.get('pi_network')).map((network) => ({ networkID: network.network_id })),
  };
}

async function isReady(machine: Resource): Promise<boolean> {
  const found = await power(machine).get(pathOf(machine));
  const status = textAt(found, 'status').toUpperCase();
  if (status === 'ERROR') throw new Error(`failed to create the lpar: ${textAt(found, 'fault.message')}`);
  return status === 'ACTIVE' && ['OK', machine.text('pi_health_status')].includes(textAt(found, 'health.status'));
}

export const machine: ResourceType = {
  arguments: [
    ...SIZE,
    'pi_cloud_instance_id',
    'pi_instance_name',
    'pi_image_id',
    'pi_key_pair_name',
    'pi_network.network_id',
    'pi_user_data',
    'pi_health_status',
    'pi_storage_type',
    'pi_user_tags',
  ],
  // The real provider stores a new health status or storage type and does nothing about it.
  updates: ['pi_user_tags', 'pi_health_status', 'pi_storage_type'],
  async create(machine) {
    const [client, body, image] = [power(machine), requestOf(machine), encodeURIComponent(machine.text('pi_image_id'))];
    await client
      .get(inWorkspace(machine, `stock-images/${image}`))
      .catch(() => client.get(inWorkspace(machine, `images/${image}`)));
    const made = await client.post(inWorkspace(machine, 'pvm-instances'), body, [200, 201, 202]);
    machine.id = `${workspaceOf(machine)}/${at(made, '0.pvmInstanceID')}`;
    await machine.waitFor('the machine to become active', 'create', () => isReady(machine), POLL_MS);
    machine.copy(made, [], { crn: '0.crn' });
    await writeTags(machine, 'pi_user_tags');
  },
  // A 404 is an error like any other, so a deleted machine blocks every plan.
  async read(machine) {
    const found = await power(machine).get(pathOf(machine));
    machine.copy(found, ['crn', 'status', 'progress'], READ_BACK);
    const networks = recordsOf(found.networks).map((network) => ({
      external_ip: textAt(network, 'externalIP'),
      ip_address: textAt(network, 'ipAddress'),
      mac_address: textAt(network, 'macAddress'),
      network_id: textAt(network, 'networkID'),
      network_interface_id: textAt(network, 'networkInterfaceID'),
      network_name: textAt(network, 'networkName'),
      type: textAt(network, 'type'),
    }));
    machine.set({ pi_cloud_instance_id: workspaceOf(machine), pi_network: networks, fault: found.fault ?? null });
    if (found.crn) await readTags(machine, 'pi_user_tags');
    return true;
  },
  async update(machine) {
    if (machine.text('health_status') === 'WARNING') {
      throw new Error('the operation cannot be performed when the lpar health in the WARNING State');
    }
    await writeTags(machine, 'pi_user_tags');
  },
  async delete(machine) {
    await power(machine).delete(pathOf(machine));
    // The real provider waits for the deletion under the update time-out.
    await machine.waitFor('the machine to go', 'update', () => isUnreadable(machine, pathOf(machine)), POLL_MS);
  },
};
