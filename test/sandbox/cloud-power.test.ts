import { generateKeyPairSync } from 'node:crypto';
import sshpk from 'sshpk';
import { expect, test } from 'vitest';
import { ok, openCloud, refused } from './cloud-fixture.ts';

const image = {
  imageName: 'rhcos',
  bucketName: 'images',
  imageFilename: 'rhcos.ova.gz',
  region: 'us-south',
  bucketAccess: 'public',
};
const dhcp = { name: 'demo', cidr: '192.168.4.0/24' };

async function openWorkspace() {
  const cloud = await openCloud();
  const workspace = await cloud.instance('power');
  const power = cloud.power(workspace);
  await ok(power('POST', '/cos-images', image));
  const server = await ok(power('POST', '/services/dhcp', dhcp));
  const { imageID } = await ok(power('GET', '/images/rhcos'));
  const networks = [{ networkID: server.network.id }];
  const machine = (fields = {}) =>
    power('POST', '/pvm-instances', {
      serverName: 'master-0',
      imageID,
      memory: 32,
      processors: 0.5,
      procType: 'shared',
      networks,
      volumeIDs: null,
      ...fields,
    });
  return { ...cloud, workspace, power, server, machine };
}

test('a network waits for the router, and imports run one at a time', async () => {
  const cloud = await openCloud();
  cloud.hold('per.active', 'image.import');
  const workspace = await cloud.instance('power');
  const power = cloud.power(workspace);
  await refused(power('POST', '/services/dhcp', dhcp), 500, 'Power Edge Router');
  const job = await ok(power('POST', '/cos-images', image));
  await refused(power('POST', '/cos-images', { ...image, imageName: 'other' }), 409, 'one import at a time');
  cloud.faults({});
  expect((await ok(power('GET', `/jobs/${job.id}`))).status.state).toBe('completed');
  expect((await ok(power('POST', '/services/dhcp', dhcp))).network.name).toBe('DHCPSERVERdemo_Private');
  await ok(cloud.power({ ...workspace, crn: workspace.crn.replace('bluemix', 'staging') })('GET', '/images'));
  await refused(
    cloud.power({ ...workspace, crn: workspace.crn.replace('dal10', 'dal12') })('GET', '/images'),
    403,
    'CRN header',
  );
});

test('a machine is checked, and its address shows only in a lease', async () => {
  const { power, machine, server, faults } = await openWorkspace();
  await refused(machine({ serverName: 'm'.repeat(48) }), 400, 'serverName');
  await refused(machine({ sysType: 's1122' }), 400, 'no system type s1122');
  await refused(machine({ userData: 'A'.repeat(64 * 1024) }), 400, '63 KB');
  await refused(machine({ keyPairName: 'absent' }), 400, 'ssh key absent');
  faults({ withholdLease: 'master-0', fail: [{ kind: 'ibm_pi_instance', name: 'master-1' }] });
  await ok(machine());
  await refused(machine(), 409, 'already exists');
  await ok(machine({ serverName: 'master-1' }));
  const [first, second] = (await ok(power('GET', '/pvm-instances'))).pvmInstances;
  expect([first.status, first.health.status, first.networks[0].ipAddress, second.status]).toEqual([
    'ACTIVE',
    'WARNING',
    undefined,
    'ERROR',
  ]);
  const leases = async () => (await ok(power('GET', `/services/dhcp/${server.id}`))).leases;
  expect(await leases()).toEqual([]);
  faults({});
  expect(await leases()).toEqual([{ instanceIP: '192.168.4.5', instanceMacAddress: first.networks[0].macAddress }]);
});

test('the defaults are no DNS and the slow tier, and only a machine tells which volume it boots from', async () => {
  const { power, machine, server } = await openWorkspace();
  expect((await ok(power('GET', `/networks/${server.network.id}`))).dnsServers).toEqual(['127.0.0.1']);
  const [{ pvmInstanceID }] = await ok(machine());
  const [listed] = (await ok(power('GET', '/volumes'))).volumes;
  expect([listed.diskType, listed.bootable, listed.bootVolume]).toEqual(['tier3', true, undefined]);
  expect((await ok(power('GET', `/pvm-instances/${pvmInstanceID}/volumes`))).volumes[0].bootVolume).toBe(true);
});

test('deletes wait for dependants, and lingering ports keep a network and a name', async () => {
  const { power, machine, server, faults, client, workspace } = await openWorkspace();
  const [{ pvmInstanceID }] = await ok(machine());
  const { volumeID } = await ok(power('POST', '/volumes', { name: 'pvc-1', size: 10 }));
  await ok(power('POST', `/pvm-instances/${pvmInstanceID}/volumes/${volumeID}`));
  await refused(power('DELETE', `/volumes/${volumeID}`), 400, 'attached');
  await refused(power('DELETE', `/services/dhcp/${server.id}`), 400, 'master-0');
  await refused(power('DELETE', '/images/rhcos'), 400, 'in use');
  faults({ portsLinger: true });
  await ok(power('DELETE', `/pvm-instances/${pvmInstanceID}`));
  expect((await ok(power('GET', '/volumes'))).volumes).toMatchObject([{ volumeID, state: 'available' }]);
  await refused(machine(), 409, 'still holds the name');
  await ok(power('DELETE', `/services/dhcp/${server.id}`));
  await refused(power('DELETE', `/networks/${server.network.id}`), 409, 'ports');
  const ports = client('PI_API', {
    prefix: `/v1/networks/${server.network.id}/network-interfaces`,
    extra: { crn: workspace.crn },
  });
  await ok(ports('DELETE', `/${(await ok(ports('GET', ''))).interfaces[0].id}`));
  await ok(power('DELETE', `/networks/${server.network.id}`));
});

test('a network that outlives its server blocks its CIDR', async () => {
  const { power, server, faults } = await openWorkspace();
  faults({ dhcpNetworkOutlivesServer: true });
  await ok(power('DELETE', `/services/dhcp/${server.id}`));
  await refused(power('POST', '/services/dhcp', { ...dhcp, name: 'next' }), 400, 'overlaps');
});

test('a workspace goes with its contents once it is disconnected', async () => {
  const { account, machine, transit, controller, workspace } = await openWorkspace();
  await ok(machine());
  const gateway = `/transit_gateways/${(await ok(transit('POST', '/transit_gateways', { name: 'hub', location: 'us-south' }))).id}`;
  const link = (network_id) =>
    transit('POST', `${gateway}/connections`, { network_type: 'power_virtual_server', network_id });
  await refused(link(workspace.guid), 400, 'not the CRN');
  const { id } = await ok(link(workspace.crn));
  await refused(link(workspace.crn), 409, 'already connected');
  await refused(transit('DELETE', gateway), 409, 'gateway_in_use');
  await refused(controller('DELETE', `/v2/resource_instances/${workspace.guid}`), 400, 'transit gateway');
  await ok(transit('DELETE', `${gateway}/connections/${id}`));
  await ok(controller('DELETE', `/v2/resource_instances/${workspace.guid}`));
  expect(account.inventory().filter((item) => item.id.includes(workspace.guid))).toEqual([]);
});

test('SSH keys are RSA, with unique names', async () => {
  const { client, workspace, machine } = await openWorkspace();
  const keys = client('PI_API', { prefix: '/v1/ssh-keys', extra: { crn: workspace.crn } });
  const keyOf = (type) =>
    sshpk
      .parseKey(
        generateKeyPairSync(type, { modulusLength: 1024 }).publicKey.export({ type: 'spki', format: 'pem' }),
        'pem',
      )
      .toString('ssh');
  const sshKey = keyOf('rsa');
  await refused(keys('POST', '', { name: 'key', sshKey: keyOf('ed25519') }), 400, 'RSA');
  const { id } = await ok(keys('POST', '', { name: 'key', sshKey }));
  await refused(keys('POST', '', { name: 'key', sshKey }), 409, 'already exists');
  expect(await ok(keys('PUT', `/${id}`, { name: 'renamed', sshKey }))).toMatchObject({ id, name: 'renamed' });
  await ok(machine({ keyPairName: 'renamed' }));
});
