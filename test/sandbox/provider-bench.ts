import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import sshpk from 'sshpk';
import { onTestFinished } from 'vitest';
import { Account } from '../../src/sandbox/account/account.js';
import { crn } from '../../src/sandbox/account/identity.js';
import { startCloud } from '../../src/sandbox/cloud/server.js';
import { createProvider, reattachEnvironment } from '../../src/sandbox/provider/server.js';

/** A new Terraform root in `dir`, whose every configuration starts with `header`. */
export function terraformRoot(dir, header, environment, engine = 'terraform') {
  const cwd = mkdtempSync(join(dir, 'root-'));
  const write = (resource, extra = {}) =>
    writeFileSync(join(cwd, 'main.tf.json'), JSON.stringify({ ...header, resource, ...extra }));
  const run = (...args) =>
    execa(engine, [...args, '-no-color'], {
      ...{ cwd, reject: false, all: true, extendEnv: false },
      env: { PATH: process.env.PATH, HOME: dir, CHECKPOINT_DISABLE: '1', ...environment },
    });
  const state = () => JSON.parse(readFileSync(join(cwd, 'terraform.tfstate'), 'utf8')).resources;
  return { cwd, write, run, state, apply: (...args) => run('apply', '-auto-approve', ...args) };
}

/** A cloud and a provider in this process, for the length of a test. */
export async function startBench(engine = 'terraform') {
  const dir = mkdtempSync(join(tmpdir(), 'provider-'));
  const account = Account.open(join(dir, 'account'), { speed: 100_000 });
  for (const publish of ['External', 'Internal'])
    account.seed({
      resourceGroup: 'Default',
      baseDomain: 'example.com',
      publish,
      zone: 'dal10',
      vpcRegion: 'us-south',
    });
  const cloud = await startCloud(account);
  const env = { ...cloud.endpoints, IC_API_KEY: account.apiKey };
  const provider = createProvider({ env, speed: () => account.speed });
  await once(provider.listen(join(dir, 'provider.sock')), 'listening');
  onTestFinished(async () => {
    provider.close();
    await cloud.close();
    account.close();
    rmSync(dir, { recursive: true });
  });

  function root(resource, extra = {}, environment = reattachEnvironment({ ibm: join(dir, 'provider.sock') })) {
    const terraform = { required_providers: { ibm: { source: 'IBM-Cloud/ibm', version: '2.5.0' } } };
    const provider = { ibm: [{ region: 'us-south' }, { alias: 'power', region: 'dal', zone: 'dal10' }] };
    const stack = terraformRoot(dir, { terraform, provider }, environment, engine);
    stack.write(resource, extra);
    return stack;
  }

  const inject = (faults) => writeFileSync(join(account.dir, 'faults.json'), JSON.stringify(faults));
  return { dir, account, env, root, inject };
}

export const ref = (expression) => `\${${expression}}`;

const tags = ['owner:demo'];
const inWorkspace = { provider: 'ibm.power', pi_cloud_instance_id: ref('ibm_resource_instance.power.guid') };
export const workspace = {
  name: 'demo',
  service: 'power-iaas',
  plan: 'power-virtual-server-group',
  location: 'dal10',
  tags,
};

export function powerResources() {
  const { publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const key = sshpk.parseKey(publicKey.export({ type: 'spki', format: 'pem' }), 'pem').toString('ssh');
  return {
    ibm_resource_instance: { power: workspace },
    ibm_pi_key: { it: { ...inWorkspace, pi_key_name: 'demo', pi_ssh_key: key } },
    ibm_pi_image: {
      it: {
        ...inWorkspace,
        pi_image_name: 'rhcos-demo',
        pi_image_bucket_name: 'rhcos-powervs-images-us-south',
        pi_image_bucket_region: 'us-south',
        pi_image_bucket_file_name: 'rhcos-418-94-202501221327-0-ppc64le-powervs.ova.gz',
        pi_image_storage_type: 'tier1',
        pi_user_tags: tags,
      },
    },
    ibm_pi_dhcp: {
      it: { ...inWorkspace, pi_cidr: '192.168.0.0/24', pi_dhcp_name: 'demo', depends_on: ['ibm_pi_image.it'] },
    },
    ibm_pi_instance: {
      it: {
        ...inWorkspace,
        pi_instance_name: 'demo-master-0',
        pi_image_id: ref('ibm_pi_image.it.image_id'),
        pi_key_pair_name: ref('ibm_pi_key.it.pi_key_name'),
        pi_memory: 32,
        pi_processors: 0.5,
        pi_proc_type: 'shared',
        pi_sys_type: 's922',
        pi_storage_type: 'tier1',
        pi_health_status: 'WARNING',
        pi_user_data: '{"ignition":{"version":"3.2.0"}}',
        pi_user_tags: tags,
        pi_network: [{ network_id: ref('ibm_pi_dhcp.it.network_id') }],
        timeouts: { create: '1m' },
      },
    },
  };
}

/** One resource of every type that the provider implements. */
export function everyType(account) {
  const power = powerResources();
  const [vpc, lb, group] = ['ibm_is_vpc.it.id', 'ibm_is_lb.it.id', 'ibm_is_security_group.it.id'].map(ref);
  const [zone, privateZone] = account.tables.dnsZones.all();
  const health = {
    health_delay: 5,
    health_retries: 2,
    health_timeout: 2,
    health_type: 'https',
    health_monitor_url: '/readyz',
  };
  const member = { lb, pool: ref('ibm_is_lb_pool.it.id'), port: 6443 };
  return {
    ...power,
    ibm_resource_instance: {
      power: workspace,
      cos: { name: 'demo-cos', service: 'cloud-object-storage', plan: 'standard', location: 'global' },
    },
    ibm_cos_bucket: {
      it: {
        bucket_name: 'demo-bucket',
        resource_instance_id: ref('ibm_resource_instance.cos.id'),
        region_location: 'us-south',
        storage_class: 'smart',
      },
    },
    ibm_is_vpc: { it: { name: 'demo', tags: ['Owner:Demo'] } },
    ibm_is_subnet: { it: { name: 'demo', vpc, zone: 'us-south-1', total_ipv4_address_count: 256, tags } },
    ibm_is_security_group: { it: { name: 'demo', vpc, tags } },
    ibm_is_security_group_rule: {
      it: {
        group,
        name: 'api',
        direction: 'inbound',
        protocol: 'tcp',
        port_min: 6443,
        port_max: 6443,
        remote: '10.0.0.0/8',
      },
    },
    ibm_is_lb: { it: { name: 'demo', subnets: [ref('ibm_is_subnet.it.id')], security_groups: [group], tags } },
    ibm_is_lb_pool: { it: { lb, name: 'api', algorithm: 'round_robin', protocol: 'tcp', ...health } },
    ibm_is_lb_listener: {
      it: {
        lb,
        port: 6443,
        protocol: 'tcp',
        default_pool: member.pool,
        idle_connection_timeout: 600,
        connection_limit: 15000,
      },
    },
    ibm_is_lb_pool_member: {
      first: { ...member, target_address: '192.168.0.10' },
      second: { ...member, target_address: '192.168.0.11' },
    },
    ibm_is_virtual_endpoint_gateway: {
      it: {
        name: 'demo',
        vpc,
        target: [
          {
            crn: 'crn:v1:bluemix:public:iam-svcs:global:::endpoint:private.iam.cloud.ibm.com',
            resource_type: 'provider_cloud_service',
          },
        ],
        ips: [{ subnet: ref('ibm_is_subnet.it.id') }],
      },
    },
    ibm_tg_gateway: { it: { name: 'demo', location: 'us-south', global: true, tags } },
    ibm_tg_connection: {
      it: {
        gateway: ref('ibm_tg_gateway.it.id'),
        name: 'vpc',
        network_type: 'vpc',
        network_id: ref('ibm_is_vpc.it.crn'),
      },
    },
    ibm_cis_dns_record: {
      it: {
        cis_id: crn('internet-svcs', 'global', zone.instanceId),
        domain_id: zone.id,
        name: 'api.demo.example.com',
        type: 'CNAME',
        content: ref('ibm_is_lb.it.hostname'),
        ttl: 60,
      },
    },
    ibm_dns_resource_record: {
      it: {
        instance_id: privateZone.instanceId,
        zone_id: privateZone.id,
        name: 'api-int.demo.example.com',
        type: 'CNAME',
        rdata: ref('ibm_is_lb.it.hostname'),
        ttl: 60,
      },
    },
    ibm_iam_service_id: { it: { name: 'demo', description: 'Demo' } },
    ibm_iam_service_policy: {
      it: {
        iam_id: ref('ibm_iam_service_id.it.iam_id'),
        roles: ['Viewer', 'Manager', 'Editor'],
        description: 'Demo',
        resources: [{ service: 'power-iaas' }],
      },
    },
    ibm_resource_tag: { it: { resource_id: ref('ibm_iam_service_id.it.crn'), tags } },
  };
}

/** Creates, refreshes, imports and destroys every type. Returns what there is to assert on. */
export async function roundTrip(engine) {
  const { account, root } = await startBench(engine);
  const before = account.inventory();
  const resources = everyType(account);
  const first = root(resources);
  const succeeded = async (running) => {
    const { exitCode, all, stdout } = await running;
    if (exitCode !== 0) throw new Error(all);
    return stdout;
  };
  await succeeded(first.apply());
  const built = account.inventory();
  const imports = first
    .state()
    .map(({ type, name, instances }) => ({ to: `${type}.${name}`, id: instances[0].attributes.id }));
  // Import needs known arguments, and would otherwise replace what depends on a replaced resource.
  const values = Object.fromEntries(
    first.state().map(({ type, name, instances }) => [`${type}.${name}`, instances[0].attributes]),
  );
  const literal = JSON.stringify(resources).replaceAll(
    /\$\{(\w+\.\w+)\.(\w+)\}/g,
    (_, address, name) => values[address][name],
  );
  const second = root(JSON.parse(literal), { import: imports });
  const [, importPlan] = await Promise.all([
    succeeded(first.run('plan', '-detailed-exitcode')),
    succeeded(second.run('plan', '-json')),
  ]);
  await succeeded(first.apply('-destroy'));
  const changesAfterImport = importPlan
    .split('\n')
    .map((line) => JSON.parse(line).change)
    .filter((change) => change && !['import', 'noop'].includes(change.action))
    .map((change) => `${change.action} ${change.resource.resource_type}`)
    .sort();
  return { before, built, after: account.inventory(), imports, changesAfterImport };
}
