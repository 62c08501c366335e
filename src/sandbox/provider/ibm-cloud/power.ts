import { recordsOf, textAt } from '../values.js';
import type { Resource, ResourceType } from './api.js';
import { bareId, inWorkspace, isUnreadable, power, workspaceOf } from './power-api.js';
import { unless } from './session.js';
import { readTags, writeTags } from './tags.js';

const keyPath = (key: Resource): string => `/v1/ssh-keys/${bareId(key)}`;
const keyBody = (key: Resource): object => ({
  name: key.get('pi_key_name'),
  sshKey: key.get('pi_ssh_key'),
  visibility: key.get('pi_visibility'),
});

export const sshKey: ResourceType = {
  arguments: ['pi_cloud_instance_id', 'pi_key_name', 'pi_ssh_key', 'pi_visibility'],
  updates: ['pi_key_name', 'pi_ssh_key', 'pi_visibility'],
  async create(key) {
    const made = await power(key).post('/v1/ssh-keys', keyBody(key), [201]);
    key.id = `${workspaceOf(key)}/${made.id}`;
  },
  async read(key) {
    const found = await power(key).get(keyPath(key)).catch(unless(404));
    if (!found) return false;
    key.set({ pi_cloud_instance_id: workspaceOf(key) });
    key.copy(found, ['name'], {
      pi_key_name: 'name',
      pi_ssh_key: 'sshKey',
      pi_visibility: 'visibility',
      pi_description: 'description',
      creation_date: 'creationDate',
      key: 'sshKey',
      primary_workspace: 'primaryWorkspace',
      ssh_key_id: 'id',
    });
    return true;
  },
  async update(key) {
    await power(key).put(keyPath(key), keyBody(key));
  },
  async delete(key) {
    await power(key).delete(keyPath(key));
  },
};

const RUNNING_JOB = ['queued', 'readyForProcessing', 'inProgress', 'running', 'waiting'];
const imagePath = (image: Resource): string => inWorkspace(image, `images/${bareId(image)}`);

export const image: ResourceType = {
  arguments: [
    'pi_cloud_instance_id',
    'pi_image_name',
    'pi_image_bucket_name',
    'pi_image_bucket_access',
    'pi_image_bucket_region',
    'pi_image_bucket_file_name',
    'pi_image_storage_type',
    'pi_user_tags',
  ],
  updates: ['pi_user_tags'],
  async create(image) {
    const body = {
      imageName: image.get('pi_image_name'),
      bucketName: image.get('pi_image_bucket_name'),
      bucketAccess: image.get('pi_image_bucket_access'),
      imageFilename: image.get('pi_image_bucket_file_name'),
      region: image.get('pi_image_bucket_region'),
      storageType: image.get('pi_image_storage_type'),
      userTags: image.get('pi_user_tags'),
    };
    const job = await power(image).post(inWorkspace(image, 'cos-images'), body, [202]);
    await image.waitFor('the import job to complete', 'create', async () => {
      const { status } = await power(image).get(inWorkspace(image, `jobs/${job.id}`));
      const state = textAt(status, 'state');
      if (state === 'completed' || RUNNING_JOB.includes(state)) return state === 'completed';
      throw new Error(`job status ${state} for job id ${job.id} with message: ${textAt(status, 'message')}`);
    });
    const name = encodeURIComponent(image.text('pi_image_name'));
    const made = await power(image).get(inWorkspace(image, `images/${name}`));
    image.copy(made, ['crn']);
    await writeTags(image, 'pi_user_tags');
    // The ID comes last, so an interrupted import leaves nothing in state.
    image.id = `${workspaceOf(image)}/${made.imageID}`;
  },
  async read(image) {
    const found = await power(image).get(imagePath(image)).catch(unless(404));
    if (!found) return false;
    image.set({ pi_cloud_instance_id: workspaceOf(image) });
    image.copy(found, ['crn'], { image_id: 'imageID', pi_image_name: 'name' });
    if (found.crn) await readTags(image, 'pi_user_tags');
    return true;
  },
  update: (image) => writeTags(image, 'pi_user_tags'),
  async delete(image) {
    await power(image).delete(imagePath(image));
  },
};

const dhcpPath = (server: Resource): string => inWorkspace(server, `services/dhcp/${bareId(server)}`);

export const dhcpServer: ResourceType = {
  arguments: ['pi_cloud_instance_id', 'pi_cidr', 'pi_dhcp_name', 'pi_dhcp_snat_enabled', 'pi_dns_server'],
  async create(server) {
    const body = {
      cidr: server.get('pi_cidr'),
      dnsServer: server.get('pi_dns_server'),
      name: server.get('pi_dhcp_name'),
      snatEnabled: server.state.pi_dhcp_snat_enabled,
    };
    const made = await power(server).post(inWorkspace(server, 'services/dhcp'), body, [202]);
    server.id = `${workspaceOf(server)}/${made.id}`;
    await server.waitFor('the DHCP server to become active', 'create', async () => {
      const status = textAt(await power(server).get(dhcpPath(server)), 'status').toUpperCase();
      if (status === 'ERROR') throw new Error('The DHCP server resulted in ERROR state');
      return status === 'ACTIVE';
    });
  },
  // None of the arguments is read back, not even the workspace.
  async read(server) {
    const found = await power(server).get(dhcpPath(server)).catch(unless(404));
    if (!found) return false;
    server.copy(found, ['status'], { dhcp_id: 'id', network_id: 'network.id', network_name: 'network.name' });
    const leases = recordsOf(found.leases).map((lease) => ({
      instance_ip: textAt(lease, 'instanceIP'),
      instance_mac: textAt(lease, 'instanceMacAddress'),
    }));
    server.set({ leases });
    return true;
  },
  async delete(server) {
    await power(server).delete(dhcpPath(server), [202]).catch(unless(404));
    await server.waitFor('the DHCP server to go', 'delete', () => isUnreadable(server, dhcpPath(server)));
  },
};
