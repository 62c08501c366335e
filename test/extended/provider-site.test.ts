import { expect, test } from 'vitest';
import { dnsProvider, vsphereProvider } from '../../src/bindings/provider.js';
import { ref, terraformRoot } from '../sandbox/provider-bench.ts';
import { startSiteBench } from '../sandbox/provider-site-bench.ts';
import { newFolder } from '../support/install-dir.ts';
import { providerMirror } from '../support/provider-mirror.ts';

const required = [vsphereProvider, dnsProvider].map(({ name, source, version }) => [name, { source, version }]);
const header = { terraform: { required_providers: Object.fromEntries(required) } };

function everyType({ machine, idAt }) {
  const tags = [ref('vsphere_tag.it.id')];
  const pool = {
    name: 'demo',
    parent_resource_pool_id: machine.resource_pool_id,
    scale_descendants_shares: 'disabled',
  };
  const place = { folder: ref('vsphere_folder.it.path'), resource_pool_id: ref('vsphere_resource_pool.it.id') };
  const types = ['Folder', 'ResourcePool', 'VirtualMachine'];
  return {
    vsphere_tag_category: [{ name: 'demo', cardinality: 'MULTIPLE', associable_types: types }, 'demo'],
    vsphere_tag: [
      { name: 'owner', category_id: ref('vsphere_tag_category.it.id') },
      JSON.stringify({ category_name: 'demo', tag_name: 'owner' }),
    ],
    vsphere_folder: [{ path: 'demo', type: 'vm', datacenter_id: idAt('/DC'), tags }, '/DC/vm/demo'],
    vsphere_resource_pool: [{ ...pool, tags }, '/DC/host/Cluster/Resources/demo'],
    vsphere_virtual_machine: [{ ...machine, ...place, tags }, '/DC/vm/demo/node'],
    dns_a_record_set: [{ zone: 'example.test.', name: 'a', addresses: ['192.0.2.9'] }, 'a.example.test.'],
    dns_ptr_record: [{ zone: '2.0.192.in-addr.arpa.', name: '9', ptr: 'a.example.test.' }, '9.2.0.192.in-addr.arpa.'],
    dns_txt_record_set: [{ zone: 'example.test.', name: '_a', txt: ['owner=demo'] }, '_a.example.test.'],
  };
}

test.for(['terraform', 'tofu'])(
  '%s launches the vSphere and DNS providers, which use its credentials',
  async (engine) => {
    const [bench, dir] = [await startSiteBench(), newFolder()];
    const before = bench.account.inventory();
    const types = Object.entries(everyType(bench));
    const resources = Object.fromEntries(types.map(([type, [it]]) => [type, { it }]));
    const env = { ...bench.env, ...providerMirror(dir) };
    const start = async (extra, changes) => {
      const root = terraformRoot(dir, header, { ...env, ...changes }, engine);
      root.write(resources, extra);
      await root.run('init');
      return root;
    };

    const first = await start();
    expect((await first.apply()).all).toContain('8 added');
    expect((await first.run('plan')).all).toContain('No changes');

    const imports = { import: types.map(([type, [, id]]) => ({ to: `${type}.it`, id })) };
    const refused = (await (await start(imports, { VSPHERE_PASSWORD: 'wrong', DNS_UPDATE_KEYSECRET: 'AAAA' })).apply())
      .all;
    expect(refused).toContain('incorrect user name or password');
    expect(refused).toContain('bad authentication');

    const second = await start(imports);
    expect((await second.apply()).all).toContain('8 imported, 0 added, 1 changed, 0 destroyed');
    expect((await second.apply('-destroy')).all).toContain('8 destroyed');
    expect(bench.account.inventory()).toEqual(before);
  },
);
