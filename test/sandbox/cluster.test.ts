import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'vitest';
import { startClusters } from '../../src/sandbox/cluster/server.js';
import { eventually, installConfig, it, layOut } from './cluster-bench.ts';

const holds = (object, type) => object.status.conditions.find((condition) => condition.type === type).status === 'True';
const versionPath = '/apis/config.openshift.io/v1/clusterversions/version';
const remove = (table, values) => {
  for (const { id } of table.where(values)) table.delete(id);
};

function logged(sandbox, pattern) {
  return eventually(() => {
    if (!pattern.test(sandbox.log())) throw new Error(`${pattern} is not in the log:\n${sandbox.log()}`);
  });
}

async function install(sandbox, config?, machines?) {
  const site = await layOut(sandbox, config);
  await site.boot(machines);
  await logged(sandbox, new RegExp(`${site.id}: now installed`));
  return site;
}

describe.concurrent('a cluster on sound infrastructure', () => {
  it('installs, makes what a real one makes, and answers its API', async ({ sandbox, expect }) => {
    const site = await install(sandbox);
    const names = (kind) => sandbox.account.inventory().flatMap((item) => (item.kind === kind ? item.name : []));
    expect(names('ibm_pi_instance').filter((name) => name.startsWith(`${site.id}-worker-`))).toHaveLength(2);
    expect(names('ibm_is_lb')).toContainEqual(expect.stringMatching(`^kube-${site.id}-[0-9a-f]{32}$`));
    expect(names('ibm_cis_dns_record')).toContain('*.apps.demo.example.com');
    expect(names('ibm_resource_key')).toContain(`${site.id}-image-registry`);
    expect(names('ibm_cos_bucket')).toContainEqual(expect.stringMatching(`^${site.id}-image-registry-us-south-`));
    const claims = sandbox.account.tables.volumes.all().filter(({ name }) => name.startsWith('pvc-'));
    expect(claims.map(({ machineIds }) => machineIds.length).sort()).toEqual([0, 1]);

    expect((await site.get('/api/v1/namespaces/kube-system/configmaps/bootstrap')).data).toEqual({
      status: 'complete',
    });
    expect(holds(await site.get('/apis/operator.openshift.io/v1/etcds/cluster'), 'EtcdBootstrapMemberRemoved')).toBe(
      true,
    );
    expect(holds(await site.get(versionPath), 'Available')).toBe(true);
    const operators = (await site.get('/apis/config.openshift.io/v1/clusteroperators')).items;
    expect(operators.filter((operator) => holds(operator, 'Progressing'))).toEqual([]);
    expect((await site.get('/api/v1/nodes')).items).toHaveLength(5);
    expect(await site.get('/api/v1/nodes/none')).toMatchObject({ kind: 'Status', code: 404, reason: 'NotFound' });
    expect(await site.get('/api/v1/nodes', {})).toMatchObject({ kind: 'Status', code: 403 });
    expect(await site.get('/version', {})).toMatchObject({ major: '1' });
    await expect(site.get('/', {}, sandbox.endpoints.IBMCLOUD_COS_ENDPOINT)).rejects.toThrow();
  });

  it('survives a restart, and then replaces a deleted worker and nothing else', async ({ sandbox, expect }) => {
    const site = await install(sandbox);
    await sandbox.clusters.close();
    const { requests, tables } = sandbox.account;
    const before = { ...requests };
    sandbox.clusters = await startClusters(sandbox.account, sandbox.endpoints);
    expect(holds(await site.get(versionPath), 'Available')).toBe(true);

    const worker = tables.machines.all().find(({ name }) => name.includes('-worker-'));
    await site.remove(worker.name.slice(site.id.length + 1));
    await eventually(() => expect(sandbox.log().match(/booted as worker/g)).toHaveLength(3));
    expect(requests.POST - before.POST).toBe(1);
  });

  it('makes a missing master and puts it in the pools', async ({ sandbox, expect }) => {
    const site = await install(sandbox, installConfig(), { masters: ['master-0', 'master-1'] });
    const address = site.addressOf('master-2');
    await eventually(() => expect(sandbox.account.tables.members.where({ address })).toHaveLength(3));
  });

  it('drops requests only if the bootstrap machine goes before its members', async ({ sandbox, expect }) => {
    const single = { ...installConfig('single'), controlPlane: { replicas: 1 }, compute: [{ replicas: 0 }] };
    const [orderly, hasty] = await Promise.all([install(sandbox), install(sandbox, single, { masters: ['master-0'] })]);
    const failures = async (site) => {
      const results = await Promise.allSettled(Array.from({ length: 4 }, () => site.get('/version')));
      return results.filter(({ status }) => status === 'rejected').length;
    };
    const { members, pools, balancers } = sandbox.account.tables;
    const balancerId = balancers.find({ name: `${orderly.id}-loadbalancer` }).id;
    remove(members, { balancerId, address: orderly.addressOf('bootstrap') });
    await orderly.remove('bootstrap');
    expect(await failures(orderly)).toBe(0);

    const setRetries = (maxRetries) => {
      for (const { id, monitor } of pools.all()) pools.update(id, { monitor: { ...monitor, maxRetries } });
    };
    setRetries(10_000);
    await hasty.remove('bootstrap');
    expect(await failures(hasty)).toBe(2);
    setRetries(1);
    await eventually(async () => expect(await failures(hasty)).toBe(0));
  });
});

describe.concurrent('a cluster without the registry and storage', () => {
  const capabilities = { baselineCapabilitySet: 'None', additionalEnabledCapabilities: ['MachineAPI', 'Ingress'] };

  it('installs without their secrets', async ({ sandbox, expect }) => {
    sandbox.withheldSecrets = /image-registry|csi-drivers/;
    await install(sandbox, { ...installConfig(), capabilities });
    expect(sandbox.account.inventory().filter(({ name }) => /image-registry|^pvc-/.test(name))).toEqual([]);
  });

  it('cannot bootstrap with them', async ({ sandbox }) => {
    await (await layOut(sandbox, { ...installConfig(), capabilities })).boot({ masters: [] });
    await logged(sandbox, /its namespace is not installed/);
  });
});

describe.concurrent('a cluster on flawed infrastructure', () => {
  const bootFlaws = [
    ['no listener', ({ listeners }) => remove(listeners, { port: 22623 }), /master-0: .*no listener on port 22623/],
    [
      'no inbound rule',
      ({ rules }) => remove(rules, { name: 'inbound-22623' }),
      /no security group rule that admits 192/,
    ],
    ['no outbound rule', ({ rules }) => remove(rules, { name: 'outbound-6443' }), /cannot reach the API.*no outbound/],
    [
      'no record',
      ({ dnsRecords }) => remove(dnsRecords, { name: 'api-int.demo.example.com' }),
      /api-int\S+ has no DNS/,
    ],
    ['no connection', ({ connections }) => remove(connections, { name: 'vpc' }), /master-0: .*no transit gateway/],
    ['no SNAT', ({ dhcpServers }, site) => dhcpServers.update(site.dhcp.id, { snat: false }), /needs SNAT or a proxy/],
    [
      'a dead key',
      ({ apiKeys }) => remove(apiKeys, { name: 'openshift-machine-api/powervs-credentials' }),
      /powervs-credentials does not work/,
    ],
    [
      'a stock image',
      ({ images }, { image }) => images.update(image.id, { source: { ...image.source, object: 'aix.ova.gz' } }),
      /bootstrap: failed to boot: its image/,
    ],
    [
      'a plain HTTP check',
      ({ pools }) => {
        const { id, monitor } = pools.find({ name: 'api-int-22623' });
        pools.update(id, { monitor: { ...monitor, type: 'http' } });
      },
      /fails the http check/,
    ],
    [
      'no signature',
      (_tables, { replace }) => Object.assign(replace, { source: replace.source.split('?')[0] }),
      /bootstrap: failed to boot: GET \S+ gave 403/,
    ],
    [
      'a wrong hash',
      (_tables, { replace }) => Object.assign(replace.verification, { hash: 'sha512-00' }),
      /does not match verification.hash/,
    ],
    [
      'another root CA',
      (_tables, site) => Object.assign(site, { masterIgnition: site.masterIgnition.replace('base64,LS0t', 'base64,') }),
      /unknown authority/,
    ],
    [
      'old certificates',
      (_tables, _site, dir) => writeFileSync(join(dir, 'faults.json'), '{"ageCertificatesHours": 25}'),
      /failed to boot: the certificate \S+ expired/,
    ],
  ];

  it.for(bootFlaws)('does not bootstrap with %s, and says why', async ([, spoil, reason], { sandbox, expect }) => {
    const site = await layOut(sandbox);
    spoil(sandbox.account.tables, site, sandbox.account.dir);
    await site.boot();
    await logged(sandbox, reason);
    expect(sandbox.log()).not.toMatch(/now starting|Signature/);
  });

  it.for([
    [
      'machine-api',
      ({ images }, { image }) => images.update(image.id, { name: 'other' }),
      /image rhcos-\S+ was not found/,
    ],
    ['ingress', ({ subnets }, { subnet }) => subnets.update(subnet.id, { name: 'other' }), /none of the subnets/],
    ['console', ({ rules }) => remove(rules, { name: 'inbound-443' }), /admits the internet on port 443/],
  ])('degrades %s over what it misses', async ([operator, spoil, reason], { sandbox, expect }) => {
    const site = await layOut(sandbox);
    spoil(sandbox.account.tables, site);
    await site.boot();
    await logged(sandbox, reason);
    const { status } = await site.get(`/apis/config.openshift.io/v1/clusteroperators/${operator}`);
    expect(status.conditions).toContainEqual(
      expect.objectContaining({ type: 'Degraded', status: 'True', message: expect.stringMatching(reason) }),
    );
    expect(holds(await site.get(versionPath), 'Available')).toBe(false);
  });

  it('breaks for good when the bootstrap machine goes too early', async ({ sandbox, expect }) => {
    const site = await layOut(sandbox);
    // Without a key the third master cannot be made, so etcd goes on needing the bootstrap machine.
    remove(sandbox.account.tables.sshKeys, {});
    await site.boot({ masters: ['master-0', 'master-1'], members: ['bootstrap'] });
    await logged(sandbox, /now serving/);
    await site.remove('bootstrap');
    await logged(sandbox, /broken for good/);
    await expect(site.get('/version')).rejects.toThrow();
  });
});
