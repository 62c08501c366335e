// A sandbox account with the infrastructure of a cluster, laid out by hand.
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import COS from 'ibm-cos-sdk';
import { fetch, ProxyAgent } from 'undici';
import { test, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { Account } from '../../src/sandbox/account/account.js';
import { addGateway, addInstance, addSecurityGroup, addSubnet, addVpc } from '../../src/sandbox/account/builders.js';
import { named } from '../../src/sandbox/account/identity.js';
import { startCloud } from '../../src/sandbox/cloud/server.js';
import { startClusters } from '../../src/sandbox/cluster/server.js';
import { createIgnitionConfigs, createManifests } from '../../src/sandbox/openshift-install/create.js';
import { Rest } from '../../src/sandbox/openshift-install/powervs/rest.js';
import { chosenRelease } from '../../src/sandbox/openshift-install/release.js';

export const installConfig = (name = 'demo') => ({
  apiVersion: 'v1',
  baseDomain: 'example.com',
  metadata: { name },
  compute: [{ name: 'worker', replicas: 2 }],
  platform: { powervs: { zone: 'dal10', powervsResourceGroup: 'team', userID: 'user@example.com' } },
  pullSecret: '{"auths":{"registry.example.com":{"auth":"cHVsbC1zZWNyZXQ="}}}',
  sshKey: 'ssh-ed25519 AAAA user@example.com',
});

export async function openSandbox() {
  const root = mkdtempSync(join(tmpdir(), 'cluster-test-'));
  const account = Account.open(join(root, 'account'), { speed: 100_000 });
  account.seed({
    resourceGroup: 'team',
    baseDomain: 'example.com',
    publish: 'External',
    zone: 'dal10',
    vpcRegion: 'us-south',
  });
  const cloud = await startCloud(account);
  const sandbox = {
    root,
    account,
    endpoints: cloud.endpoints,
    env: { ...cloud.endpoints, IC_API_KEY: account.apiKey, POWERVS_AUTH_FILEPATH: join(root, 'credentials.json') },
    clusters: await startClusters(account, cloud.endpoints),
    log: () => readFileSync(join(account.dir, 'cluster.log'), { encoding: 'utf8', flag: 'a+' }),
    async close() {
      await sandbox.clusters.close();
      await cloud.close();
      account.close();
      rmSync(root, { recursive: true });
    },
  };
  return sandbox;
}

export const it = test.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern.
  sandbox: async ({}, use) => {
    const sandbox = await openSandbox();
    await use(sandbox);
    await sandbox.close();
  },
});

export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 25 });

const machines = { is: 'Viewer Operator Editor', 'power-iaas': 'Viewer Reader Manager', 'resource-group': 'Viewer' };
/** The roles that each operator's CredentialsRequest asks for, by service. */
const operators = {
  'openshift-cloud-controller-manager/ibm-cloud-credentials': machines,
  'openshift-machine-api/powervs-credentials': machines,
  'openshift-ingress-operator/cloud-credentials': { 'internet-svcs': 'Reader Writer Manager' },
  'openshift-image-registry/installer-cloud-credentials': {
    'cloud-object-storage': 'Viewer Operator Editor Administrator Reader Writer',
    'resource-group': 'Viewer',
  },
  'openshift-cluster-csi-drivers/ibm-powervs-cloud-credentials': {
    'power-iaas': 'Viewer Operator Editor Reader Manager',
    'resource-group': 'Viewer',
  },
};
const roleCrn = (role) =>
  `crn:v1:bluemix:public:iam::::${/Reader|Writer|Manager/.test(role) ? 'serviceRole' : 'role'}:${role}`;

function addOperatorSecrets({ tables, id: accountId }, dir, withheld) {
  for (const [path, services] of Object.entries(operators)) {
    if (withheld?.test(path)) continue;
    const [namespace, name] = path.split('/');
    const serviceId = tables.serviceIds.put({ ...named(path), crn: path, tags: [], description: '' });
    const iamId = `iam-${serviceId.id}`;
    const key = tables.apiKeys.put({ ...named(path), iamId, value: `key-${serviceId.id}`, description: '' });
    for (const [service, granted] of Object.entries(services)) {
      const scope = [service === 'resource-group' ? 'resourceType' : 'serviceName', service];
      const attributes = [scope, ['accountId', accountId]].map(([name, value]) => ({
        name,
        value,
        operator: 'stringEquals',
      }));
      const roles = granted.split(' ').map(roleCrn);
      tables.policies.put({ ...named(''), iamId, description: '', roles, attributes });
    }
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name } };
    const file = join(dir, 'manifests', `${namespace}-${name}-credentials.yaml`);
    writeFileSync(file, stringify({ ...secret, stringData: { ibmcloud_api_key: key.value } }));
  }
}

async function makeAssets(sandbox, config) {
  const dir = mkdtempSync(join(sandbox.root, 'assets-'));
  writeFileSync(join(dir, 'install-config.yaml'), stringify(config));
  const invocation = { dir, release: chosenRelease({}), env: sandbox.env, log: () => {} };
  await createManifests(invocation);
  addOperatorSecrets(sandbox.account, dir, sandbox.withheldSecrets);
  await createIgnitionConfigs(invocation);
  return (name) => readFileSync(join(dir, name), 'utf8');
}

function layOutNetworks(tables, id, place) {
  const workspace = addInstance(tables, {
    ...place(`${id}-power-iaas`),
    service: 'power-iaas',
    location: 'dal10',
    state: 'active',
    router: 'active',
  });
  const inside = (name) => ({ ...named(name), workspaceId: workspace.id, crn: `${workspace.crn}${name}`, tags: [] });
  const source = {
    bucket: 'rhcos-powervs-images-us-south',
    object: 'rhcos-9-ppc64le-powervs.ova.gz',
    region: 'us-south',
  };
  const image = tables.images.put({ ...inside(`rhcos-${id}`), state: 'active', storageType: 'tier1', source });
  const network = tables.networks.put({ ...inside(`DHCPSERVER${id}_Private`), cidr: '192.168.0.0/24', dnsServers: [] });
  const dhcp = tables.dhcpServers.put({ ...inside(id), networkId: network.id, status: 'ACTIVE', snat: true });
  tables.sshKeys.put({ ...inside(`${id}-key`), publicKey: 'ssh-rsa AAAA', visibility: 'workspace', description: '' });

  const vpc = addVpc(tables, place(`vpc-${id}`), 'available', 'auto');
  const zone = { zone: 'us-south-1', cidr: '10.240.0.0/24', status: 'available' };
  const subnet = addSubnet(tables, vpc, { ...place(`${id}-vpcsubnet-us-south-1`), ...zone });
  const gateway = addGateway(tables, { ...place(`${id}-tg`), global: false, status: 'available' });
  for (const [networkType, { crn }] of Object.entries({ vpc, power_virtual_server: workspace })) {
    tables.connections.put({
      ...named(networkType),
      gatewayId: gateway.id,
      networkType,
      networkCrn: crn,
      status: 'attached',
    });
  }
  return { workspace, image, network, dhcp, vpc, subnet };
}

function layOutBalancers(tables, id, domain, place, { vpc, subnet }) {
  const group = addSecurityGroup(tables, vpc, place(`${id}-api`));
  const rule = (groupId, direction, port, remote) =>
    tables.rules.put({
      ...named(`${direction}-${port}`),
      groupId,
      direction,
      protocol: 'tcp',
      portMin: port,
      portMax: port,
      remote,
    });
  rule(group.id, 'inbound', 6443, '0.0.0.0/0');
  rule(group.id, 'inbound', 22623, '192.168.0.0/24');
  for (const port of [6443, 22623]) rule(group.id, 'outbound', port, '192.168.0.0/24');
  for (const port of [80, 443]) rule(vpc.defaultSecurityGroupId, 'inbound', port, '0.0.0.0/0');

  const layout = [
    [`${id}-loadbalancer`, 'api', [6443]],
    [`${id}-loadbalancer-int`, 'api-int', [6443, 22623]],
  ];
  return layout.flatMap(([name, host, ports]) => {
    const hostname = `${name}.lb.appdomain.cloud`;
    const balancer = tables.balancers.put({
      ...named(name),
      ...place(name),
      ...{ crn: name, tags: [], status: 'active', vpcId: vpc.id, hostname, isPublic: host === 'api' },
      ...{ subnetIds: [subnet.id], securityGroupIds: [group.id], privateIps: [] },
    });
    const zoneId = tables.dnsZones.find({ name: 'example.com' }).id;
    tables.dnsRecords.put({ ...named(`${host}.${domain}`), zoneId, type: 'CNAME', content: hostname, ttl: 60 });
    return ports.map((port) => {
      const part = { balancerId: balancer.id, status: 'active', protocol: 'tcp' };
      const urlPath = port === 6443 ? '/readyz' : '/healthz';
      const monitor = { type: 'https', urlPath, delay: 5, timeout: 2, maxRetries: 2 };
      const pool = tables.pools.put({ ...named(`${host}-${port}`), ...part, algorithm: 'round_robin', monitor });
      tables.listeners.put({ ...named(''), ...part, port, defaultPoolId: pool.id });
      return { poolId: pool.id, balancerId: balancer.id, port };
    });
  });
}

async function publish({ account }, rest, id, place, body) {
  const { tables } = account;
  const instance = addInstance(tables, {
    ...place(`${id}-cos`),
    service: 'cloud-object-storage',
    location: 'global',
    state: 'active',
  });
  tables.buckets.put({ ...named(id, id), instanceId: instance.id, location: 'us-south', storageClass: 'smart' });
  await rest.call('COS', `/${id}/bootstrap.ign`, { method: 'PUT', body });
  const hmac = { accessKeyId: instance.id.replaceAll('-', ''), secretAccessKey: 'signing-secret' };
  const role = 'crn:v1:bluemix:public:iam::::serviceRole:Reader';
  tables.resourceKeys.put({ ...named('signing'), crn: `${id}-key`, instanceId: instance.id, role, apiKey: id, hmac });
  const endpoint = 'https://s3.us-south.cloud-object-storage.appdomain.cloud';
  const signer = new COS.S3({ ...hmac, endpoint, region: 'us-south', signatureVersion: 'v4', s3ForcePathStyle: true });
  return {
    source: signer.getSignedUrl('getObject', { Bucket: id, Key: 'bootstrap.ign', Expires: 3600 }),
    verification: { hash: `sha512-${createHash('sha512').update(body).digest('hex')}` },
  };
}

/** Everything but the machines, which `boot` adds. */
export async function layOut(sandbox, config = installConfig()) {
  const { tables } = sandbox.account;
  const read = await makeAssets(sandbox, config);
  const id = JSON.parse(read('metadata.json')).infraID;
  const domain = `${config.metadata.name}.example.com`;
  const place = (name) => ({
    name,
    region: 'us-south',
    resourceGroupId: tables.resourceGroups.find({ name: 'team' }).id,
  });
  const rest = await Rest.login(sandbox.endpoints, sandbox.account.apiKey);
  const networks = layOutNetworks(tables, id, place);
  const pools = layOutBalancers(tables, id, domain, place, networks);
  const { workspace, image, network } = networks;
  const power = (path, call) =>
    rest.call('PI_API', `/pcloud/v1/cloud-instances/${workspace.id}/${path}`, {
      ...call,
      headers: { CRN: workspace.crn },
    });
  const machine = (role) => tables.machines.find({ name: `${id}-${role}` });
  const addressOf = (role) => tables.ports.find({ machineId: machine(role).id }).address;

  const { clusters, users } = parse(read('auth/kubeconfig'));
  const pem = (encoded) => Buffer.from(encoded, 'base64').toString();
  const ca = pem(clusters[0].cluster['certificate-authority-data']);
  const admin = { cert: pem(users[0].user['client-certificate-data']), key: pem(users[0].user['client-key-data']) };

  const site = {
    ...networks,
    id,
    read,
    addressOf,
    replace: await publish(sandbox, rest, id, place, read('bootstrap.ign')),
    masterIgnition: read('master.ign'),
    async boot({ masters = ['master-0', 'master-1', 'master-2'], members = ['bootstrap', ...masters] } = {}) {
      const pointer = JSON.stringify({ ignition: { version: '3.2.0', config: { replace: site.replace } } });
      for (const role of ['bootstrap', ...masters]) {
        const userData = Buffer.from(role === 'bootstrap' ? pointer : site.masterIgnition).toString('base64');
        const size = { memory: 32, processors: 0.5, procType: 'shared', sysType: 's922' };
        await power('pvm-instances', {
          body: {
            serverName: `${id}-${role}`,
            imageID: image.id,
            networks: [{ networkID: network.id }],
            userData,
            ...size,
          },
        });
      }
      for (const address of members.map(addressOf)) {
        for (const pool of pools) tables.members.put({ ...named(''), ...pool, address, status: 'active', weight: 50 });
      }
    },
    remove: (role) => power(`pvm-instances/${machine(role).id}`, { method: 'DELETE' }),
    async get(path, identity = admin, server = clusters[0].cluster.server) {
      const dispatcher = new ProxyAgent({ uri: sandbox.clusters.proxyUrl, requestTls: { ca, ...identity } });
      try {
        return await (await fetch(server + path, { dispatcher })).json();
      } finally {
        await dispatcher.destroy();
      }
    },
  };
  return site;
}
