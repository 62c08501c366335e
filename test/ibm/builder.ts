import { randomUUID } from 'node:crypto';
import sshpk from 'sshpk';
import { type Bench, baseDomain, vpcRegion, zone } from './bench.ts';

const plans = { workspace: 'f165dd34-3a40-423b-9d95-e90a23f724dd', storage: '744bfc56-d12c-4866-88d5-dac9139e0e5d' };
const exponent = Buffer.from([1, 0, 1]);
const modulus = Buffer.concat([Buffer.from([0]), Buffer.alloc(256, 0xc7)]);
const publicKey = new sshpk.Key({
  type: 'rsa',
  parts: [
    { name: 'e', data: exponent },
    { name: 'n', data: modulus },
  ],
}).toString('ssh');

/** Makes single resources through the REST APIs, tagged for `owner` if there is one. */
export function maker(bench: Bench, { owner = '', group = bench.groups.main } = {}) {
  const { api } = bench;
  const tags = owner ? [`installer.resource-owner:${owner}`] : [];
  const inGroup = { resource_group: { id: group } };
  async function tagged(creating) {
    const made = await creating;
    if (owner) await api.tags('/v3/tags/attach', { resources: [{ resource_id: made.crn }], tag_names: tags });
    return made;
  }
  const instance = (name, plan, location) =>
    api.controller('/v2/resource_instances', {
      name,
      target: `crn:v1:bluemix:public:globalcatalog::::deployment:${plan}%3A${location}`,
      resource_group: group,
      resource_plan_id: plan,
      tags,
    });
  const inside = (workspace, path, body?, method?) =>
    api.power(workspace.crn)(`/pcloud/v1/cloud-instances/${workspace.guid}/${path}`, body, method);

  return {
    inside,
    serviceId: (name) => tagged(api.iam('/v1/serviceids', { account_id: bench.account.id, name })),
    apiKey: (serviceId, name) =>
      api.iam('/v1/apikeys', { account_id: bench.account.id, iam_id: serviceId.iam_id, name }),
    policy: (serviceId, description) =>
      api.iam('/v1/policies', {
        type: 'access',
        description,
        subjects: [{ attributes: [{ name: 'iam_id', value: serviceId.iam_id }] }],
        roles: [{ role_id: 'crn:v1:bluemix:public:iam::::role:Viewer' }],
        resources: [
          {
            attributes: [
              { name: 'accountId', value: bench.account.id },
              { name: 'serviceName', value: 'is' },
            ],
          },
        ],
      }),
    workspace: (name) => instance(name, plans.workspace, zone),
    storage: (name) => instance(name, plans.storage, 'global'),
    bucket: (storage, name) =>
      api.storage(storage.guid)(
        `/${name}`,
        `<CreateBucketConfiguration><LocationConstraint>${vpcRegion}-smart</LocationConstraint></CreateBucketConfiguration>`,
        'PUT',
      ),
    key: (workspace, name) =>
      api.power(workspace.crn)('/v1/ssh-keys', { name, sshKey: publicKey, visibility: 'workspace' }),
    importJob: (workspace, imageName) =>
      inside(workspace, 'cos-images', {
        imageName,
        bucketName: 'images',
        bucketAccess: 'public',
        imageFilename: 'rhcos.ova.gz',
        region: vpcRegion,
        userTags: tags,
      }),
    async image(workspace, name) {
      await this.importJob(workspace, name);
      return inside(workspace, `images/${name}`);
    },
    async dhcp(workspace, name) {
      const taken = (await inside(workspace, 'networks')).networks.length;
      const { id } = await inside(workspace, 'services/dhcp', { name, cidr: `192.168.${taken}.0/24` });
      return inside(workspace, `services/dhcp/${id}`);
    },
    async machine({ workspace, image, dhcp }, serverName) {
      const size = { memory: 32, processors: 0.5, procType: 'shared', sysType: 's922' };
      const place = { imageID: image.imageID, networks: [{ networkID: dhcp.network.id }] };
      return (await inside(workspace, 'pvm-instances', { serverName, ...size, ...place, userTags: tags }))[0];
    },
    async volume(workspace, machine?, name = `pvc-${randomUUID()}`) {
      const volume = await inside(workspace, 'volumes', { name, size: 10, shareable: true, userTags: tags });
      if (machine)
        await inside(workspace, `pvm-instances/${machine.pvmInstanceID}/volumes/${volume.volumeID}`, undefined, 'POST');
      return volume;
    },
    vpc: (name) => tagged(api.vpc('/vpcs', { name, ...inGroup })),
    subnet: (vpc, name) =>
      tagged(
        api.vpc('/subnets', {
          name,
          vpc: { id: vpc.id },
          zone: { name: `${vpcRegion}-1` },
          total_ipv4_address_count: 256,
          ...inGroup,
        }),
      ),
    group: (vpc, name) => tagged(api.vpc('/security_groups', { name, vpc: { id: vpc.id }, ...inGroup })),
    rule: (vpc, name, port, cidr_block = '0.0.0.0/0') =>
      api.vpc(`/security_groups/${vpc.default_security_group.id}/rules`, {
        name,
        direction: 'inbound',
        protocol: 'tcp',
        port_min: port,
        port_max: port,
        remote: { cidr_block },
      }),
    balancer: (subnet, name, securityGroup?) =>
      tagged(
        api.vpc('/load_balancers', {
          name,
          is_public: true,
          subnets: [{ id: subnet.id }],
          security_groups: securityGroup && [{ id: securityGroup.id }],
          ...inGroup,
        }),
      ),
    async pool(balancer) {
      const at = `/load_balancers/${balancer.id}`;
      const health_monitor = { type: 'tcp', delay: 5, timeout: 2, max_retries: 2 };
      const pool = await api.vpc(`${at}/pools`, {
        name: 'api',
        protocol: 'tcp',
        algorithm: 'round_robin',
        health_monitor,
      });
      await api.vpc(`${at}/listeners`, { port: 6443, protocol: 'tcp', default_pool: { id: pool.id } });
      await api.vpc(`${at}/pools/${pool.id}/members`, { port: 6443, target: { address: '192.168.0.10' } });
      return pool;
    },
    record: (name, content) => api.records('', { name, type: 'CNAME', content }),
    gateway: (name) => tagged(api.transit('/transit_gateways', { name, location: vpcRegion, ...inGroup })),
    connection: (gateway, name, network) =>
      api.transit(`/transit_gateways/${gateway.id}/connections`, {
        name,
        network_type: network.guid ? 'power_virtual_server' : 'vpc',
        network_id: network.crn,
      }),
  };
}

export const stacks = ['iam', 'workspace', 'image', 'network', 'security', 'balancers', 'machines', 'running'] as const;

/** A VPC with a subnet, a workspace and a gateway of the user's, not yet connected. */
export async function userNetwork(bench: Bench) {
  const make = maker(bench);
  const vpc = await make.vpc('shared');
  const [subnet, workspace] = [await make.subnet(vpc, 'shared-1'), await make.workspace('shared')];
  return { vpc, subnet, workspace, gateway: await make.gateway('shared') };
}

/** Builds what the stacks and then the running cluster would, up to `until`, around what is in `borrow`. */
export async function buildCluster(
  bench: Bench,
  id: string,
  { owner = id, borrow = {}, until = 'running', domain = `${id.slice(0, -6)}.${baseDomain}` } = {},
) {
  const [make, untagged] = [maker(bench, { owner }), maker(bench)];
  const { workspace, vpc, subnet, gateway } = borrow;
  const made = { workspace, vpc, subnet, gateway };
  const steps = {
    async iam() {
      made.serviceId = await make.serviceId(`${id}-operator-ingress`);
      await make.policy(made.serviceId, 'ingress on is');
      await make.apiKey(made.serviceId, `${id}-operator-key`);
    },
    async workspace() {
      made.workspace ??= await make.workspace(`${id}-power-iaas`);
      await make.key(made.workspace, `${id}-key`);
    },
    async image() {
      made.image = await make.image(made.workspace, `rhcos-${id}`);
    },
    async network() {
      made.dhcp = await make.dhcp(made.workspace, `${id}-network`);
      made.vpc ??= await make.vpc(`vpc-${id}`);
      made.subnet ??= await make.subnet(made.vpc, `${id}-vpcsubnet-${vpcRegion}-1`);
      made.gateway ??= await make.gateway(`${id}-tg`);
      const { connections } = await bench.api.transit(`/transit_gateways/${made.gateway.id}/connections`);
      for (const side of ['vpc', 'workspace']) {
        if (connections.some((each) => each.network_id === made[side].crn)) continue;
        await make.connection(made.gateway, `tg-${id}-${side}`, made[side]);
      }
    },
    async security() {
      made.group = await make.group(made.vpc, `${id}-sg-api-private`);
      const { rules } = await bench.api.vpc(`/security_groups/${made.vpc.default_security_group.id}/rules`);
      if (!rules.some((rule) => rule.port_min === 443)) await make.rule(made.vpc, `${id}-ingress-443`, 443);
    },
    async balancers() {
      made.balancer = await make.balancer(made.subnet, `${id}-loadbalancer-int`, made.group);
      made.pool = await make.pool(made.balancer);
      for (const name of ['api', 'api-int']) await make.record(`${name}.${domain}`, made.balancer.hostname);
    },
    async machines() {
      made.storage = await make.storage(`${id}-cos`);
      await make.bucket(made.storage, `${id}-bootstrap-ign`);
      await make.machine(made, `${id}-bootstrap`);
      made.master = await make.machine(made, `${id}-master-0`);
    },
    async running() {
      await untagged.machine(made, `${id}-master-x7k2p-1`);
      made.worker = await untagged.machine(made, `${id}-worker-b4f9z`);
      made.volume = await untagged.volume(made.workspace, made.worker);
      const ingress = await untagged.balancer(
        made.subnet,
        `kube-${id}-${randomUUID().replaceAll('-', '')}`.slice(0, 63),
      );
      await untagged.record(`*.apps.${domain}`, ingress.hostname);
      await untagged.storage(`${id}-image-registry`);
    },
  };
  for (const stack of stacks.slice(0, stacks.indexOf(until) + 1)) await steps[stack]();
  const borrowed = { workspaceGuid: workspace?.guid, vpcName: vpc?.name, transitGateway: gateway?.name };
  /** What a metadata.json says. */
  const scope = { infraId: id, resourceGroupId: bench.groups.main, zone, vpcRegion, domain, dns: bench.dns, borrowed };
  return { ...made, scope };
}
