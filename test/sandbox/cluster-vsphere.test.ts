import 'reflect-metadata';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Pkcs10CertificateRequest } from '@peculiar/x509';
import { describe } from 'vitest';
import { startClusters } from '../../src/sandbox/cluster/server.js';
import { parseHaproxyConfig } from '../../src/sandbox/cluster/vsphere/haproxy-config.js';
import { eventually, it } from './cluster-bench.ts';
import { addressOf, balancerIgnition, domain, guestinfo, haproxyConfig, layOutSite } from './site-bench.ts';

const logged = (sandbox, expect, text) => eventually(() => expect(sandbox.log()).toMatch(text));
const requests = '/apis/certificates.k8s.io/v1/certificatesigningrequests';
const approved = (request) => ({ ...request, status: { conditions: [{ type: 'Approved', status: 'True' }] } });

describe.concurrent('a simulated cluster on vSphere', () => {
  it('installs once its worker is approved, outlives its bootstrap machine, and takes another worker', async ({
    sandbox,
    expect,
  }) => {
    const { tables } = sandbox.account;
    const site = await layOutSite(sandbox);
    const [, bootstrap, , worker] = ['balancer', 'bootstrap', 'master-0', 'worker-0'].map((host) => site.boot(host));
    const pending = async () => (await site.get(requests)).items.filter(({ status }) => !status.conditions);
    async function approveNext() {
      const [request] = await eventually(async () => {
        const found = await pending();
        expect(found).toHaveLength(1);
        return found;
      });
      const path = `${requests}/${request.metadata.name}/approval`;
      expect((await site.put(path, approved(request))).status.conditions).toHaveLength(1);
      expect(await site.put(path, approved(request))).toMatchObject({ code: 409, reason: 'Conflict' });
      return request.spec;
    }

    await logged(sandbox, expect, 'waiting: routes: 0 of 1 routers');
    expect((await site.get('/api/v1/nodes')).items.map(({ metadata }) => metadata.name)).toEqual([
      `master-0.${domain}`,
    ]);
    const client = await approveNext();
    expect(new Pkcs10CertificateRequest(atob(client.request)).subject).toBe(
      `O=system:nodes, CN=system:node:worker-0.${domain}`,
    );
    await logged(sandbox, expect, 'waiting: metrics: no serving certificate');
    expect((await approveNext()).username).toBe(`system:node:worker-0.${domain}`);
    await logged(sandbox, expect, 'now installed');
    expect(tables.vms.get(worker.id).guest).toEqual({
      hostName: `worker-0.${domain}`,
      ipAddress: addressOf('worker-0'),
    });
    expect(tables.vms.get(worker.id).devices.at(-1).volumeId).toBe(
      tables.cnsVolumes.where({ clusterId: site.id })[1].id,
    );
    expect(tables.storagePolicies.find({ name: `openshift-storage-policy-${site.id}` })).toBeDefined();
    expect(tables.tags.find({ name: site.id }).categoryId).toBe(
      tables.tagCategories.find({ name: `openshift-${site.id}` }).id,
    );

    tables.vms.delete(bootstrap.id);
    expect(await site.statistics()).toMatch(/^api,bootstrap,{16}DOWN,/m);
    site.forget('bootstrap');
    await eventually(async () => expect(await site.statistics()).toMatch(/^api,bootstrap,{16}MAINT \(resolution\),/m));

    await sandbox.clusters.close();
    sandbox.clusters = await startClusters(sandbox.account, sandbox.endpoints);
    site.boot('worker-1');
    await approveNext();
    await approveNext();
    await logged(sandbox, expect, `worker-1.${domain}: is a node`);

    writeFileSync(join(sandbox.account.dir, 'faults.json'), '{"impostorRequests": true}');
    sandbox.account.refresh();
    await eventually(async () => expect(await pending()).toHaveLength(3));
  });

  it('says why each machine does not boot', async ({ sandbox, expect }) => {
    const site = await layOutSite(sandbox);
    const info = (options = {}, role = balancerIgnition()) => guestinfo('balancer', role, options);
    const cases = [
      [{ system: 'other' }, 'CoreOS template'],
      [{ firmware: 'bios' }, 'its firmware is bios'],
      [{ extraConfig: {} }, 'it has no guestinfo.ignition.config.data'],
      [{ extraConfig: { ...info(), 'guestinfo.ignition.config.data.encoding': 'base64' } }, 'not JSON'],
      [{ extraConfig: info({}, '{"ignition":{"version":"2.2.0"}}') }, 'unsupported config version'],
      [{ extraConfig: { ...info(), 'guestinfo.afterburn.initrd.network-kargs': 'ip=dhcp' } }, 'no DHCP'],
      [{ extraConfig: info({ mask: '255.255.0.0' }) }, 'prefix length 16'],
      [{ extraConfig: info({ address: '10.0.0.5' }) }, 'on no network'],
      [{ extraConfig: info({ gateway: '192.0.2.2' }) }, 'keyfile gives the gateway'],
      [{ extraConfig: info({ mode: 0o644 }) }, 'NetworkManager ignores'],
      [{ extraConfig: info({ address: '192.0.2.53' }) }, 'a name server all have the address'],
      [{ extraConfig: info({ address: '192.0.2.60' }, balancerIgnition(haproxyConfig, false)) }, 'is not enabled'],
    ];
    for (const [index, [fields]] of cases.entries()) site.boot('balancer', { name: `vm${index}`, ...fields });
    for (const [index, [, reason]] of cases.entries())
      await logged(sandbox, expect, new RegExp(`vm${index}: .*${reason}`));
  });

  it('waits for api-int, the folder, disk UUIDs and the wildcard, and then serves from its master', async ({
    sandbox,
    expect,
  }) => {
    const { vms } = sandbox.account.tables;
    const site = await layOutSite(sandbox, { workers: 0 });
    for (const name of ['api-int', '*.apps']) site.forget(name);
    const { parentId } = site.boot('balancer');
    site.boot('bootstrap');
    const master = site.boot('master-0', { diskUuidEnabled: false, parentId: vms.find({ name: 'rhcos' }).parentId });
    await logged(sandbox, expect, `api-int.${domain} does not resolve`);
    site.record('api-int', addressOf('balancer'));
    await logged(sandbox, expect, 'does not have disk.EnableUUID');
    vms.update(master.id, { diskUuidEnabled: true });
    await logged(sandbox, expect, `is in /dc/vm, and the cluster looks in /dc/vm/${site.id}`);
    vms.update(master.id, { parentId });
    await logged(sandbox, expect, `apps.${domain} does not resolve`);
    site.record('*.apps', addressOf('balancer'));
    await logged(sandbox, expect, 'now installed');
  });

  it("degrades over Machine manifests that were left in, behind the user's own balancer", async ({
    sandbox,
    expect,
  }) => {
    const site = await layOutSite(sandbox, { keep: /machine-?set/, userBalancer: '192.0.2.5' });
    for (const host of ['bootstrap', 'master-0']) site.boot(host);
    await logged(sandbox, expect, /workers: degraded: .*template demo-\w+-rhcos-\S+ not found/);
    await logged(sandbox, expect, 'No ready control plane machines');
  });

  it.for([
    [`${haproxyConfig}frontend other\n`, 'does not simulate this line'],
    [haproxyConfig.trimEnd(), 'missing LF'],
    [haproxyConfig.replace(' init-addr none', ''), 'init-addr none'],
    [haproxyConfig.replace(' verify none', ''), 'no CA file'],
    [haproxyConfig.replace('unless inside', 'unless other'), 'no such ACL'],
  ])('refuses a balancer config that it cannot vouch for (%#)', ([config, problem], { expect }) => {
    expect(() => parseHaproxyConfig(config)).toThrow(problem);
  });
});
