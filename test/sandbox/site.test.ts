import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import packet from 'dns-packet';
import { fetch, ProxyAgent } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { sign, verify } from '../../src/sandbox/dns/tsig.js';
import { resolve, reverseName } from '../../src/sandbox/dns/zones.js';
import { sandboxSecrets } from '../../src/sandbox/vsphere/access.js';
import { addFolder, addVm } from '../../src/sandbox/vsphere/builders.js';
import { addCategory, addTag } from '../../src/sandbox/vsphere/tags.js';
import { openSite } from './site-fixture.ts';

const ref = (tag, type, value = type) => `<${tag} type="${type}">${value}</${tag}>`;

async function open(changes = {}) {
  const site = await openSite(changes);
  const dispatcher = new ProxyAgent({ uri: site.proxy.url, requestTls: { ca: site.ca } });
  onTestFinished(() => dispatcher.destroy().then(site.close));
  const post = (url, headers, body) => fetch(url, { method: 'POST', headers, body, dispatcher });
  let cookie = '';
  async function soap(method, content) {
    const namespaces =
      'xmlns="http://schemas.xmlsoap.org/soap/envelope/" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"';
    const body = `<Envelope ${namespaces}><Body><${method} xmlns="urn:vim25">${content}</${method}></Body></Envelope>`;
    const reply = await post('https://vcenter.example.test/sdk', { soapaction: 'urn:vim25/7.0.2.0', cookie }, body);
    cookie = reply.headers.get('set-cookie')?.split(';')[0] ?? cookie;
    return reply.text();
  }
  const logIn = (password = 'p&lt;a>ss&amp;"word') =>
    soap(
      'Login',
      `${ref('_this', 'SessionManager')}<userName>installer@vsphere.local</userName><password>${password}</password>`,
    );
  const start = async (method, content) => /task-\d+/.exec(await soap(method, content))?.[0] ?? '';
  async function outcome(id) {
    await expect.poll(() => site.tables.tasks.get(id)?.state, { interval: 5, timeout: 20_000 }).not.toBe('running');
    return site.tables.tasks.get(id)?.fault?.type ?? site.tables.tasks.get(id)?.state;
  }
  return { ...site, post, soap, logIn, start, outcome };
}

test('vCenter refuses what its API does not allow, and pages', async () => {
  const { soap, logIn, tables, idAt } = await open();
  const root = ref('_this', 'Folder', idAt('/DC/vm'));
  const read = (path, options = '') =>
    soap(
      'RetrievePropertiesEx',
      `${ref('_this', 'PropertyCollector', 'propertyCollector')}<specSet>
        <propSet><type>ManagedEntity</type><pathSet>${path}</pathSet></propSet>
        <objectSet>${ref('obj', 'Folder', idAt('/DC/vm'))}
          <selectSet xsi:type="TraversalSpec"><type>Folder</type><path>childEntity</path></selectSet>
        </objectSet></specSet><options>${options}</options>`,
    );
  expect(await soap('CreateFolder', `${root}<name>a</name>`)).toContain('<NotAuthenticatedFault');
  expect(await read('name')).toMatch(/<missingSet>.*NotAuthenticated/);
  expect(await logIn('wrong')).toContain('InvalidLogin');
  await logIn();
  expect(await soap('CreateFolder', `<name>a</name>${root}`)).toContain('InvalidRequest');
  expect(await soap('CreateFolder', root)).toContain('Required property name is missing');
  expect(await read('nmae')).toContain('InvalidProperty');
  expect(await soap('Destroy_Task', ref('_this', 'VirtualMachine', 'vm-1'))).toContain('ManagedObjectNotFound');
  await soap('CreateFolder', `${root}<name>a/b</name>`);
  expect(tables.entities.find({ name: 'a%2fb' })).toBeDefined();
  expect(await soap('CreateFolder', `${root}<name>a/b</name>`)).toContain('DuplicateName');
  expect((await read('name', '<maxObjects>2</maxObjects>')).match(/<(token|objects)>/g)).toHaveLength(3);
  expect(JSON.stringify(tables.vcenterUsers.all())).not.toContain('ss&');
});

test('a clone inherits extraConfig, and a folder takes its machines and their volumes with it', async () => {
  const { logIn, start, outcome, tables, idAt, faults } = await open();
  await logIn();
  const folder = addFolder(tables, idAt('/DC/vm'), 'ours');
  const source = addVm(tables, { name: 'source', parentId: idAt('/DC/vm'), extraConfig: { 'guestinfo.a': 'b' } });
  const spec = '<spec><location/><template>false</template><powerOn>false</powerOn></spec>';
  const on = ({ type, id }) => ref('_this', type, id);
  const clone = () =>
    start('CloneVM_Task', `${on(source)}${ref('folder', 'Folder', folder.id)}<name>copy</name>${spec}`);
  const run = async (method, object) => outcome(await start(method, on(object)));

  faults({ latencies: [{ operation: 'vm.clone_to_listed', seconds: 'never' }] });
  const cloning = await clone();
  expect(tables.vms.find({ name: 'copy' })).toBeUndefined();
  expect(await outcome(await clone())).toBe('DuplicateName');
  expect(await run('Destroy_Task', folder)).toBe('TaskInProgress');
  faults({});
  expect(await outcome(cloning)).toBe('success');
  const copy = tables.vms.find({ name: 'copy' });
  expect(copy?.extraConfig).toEqual({ 'guestinfo.a': 'b' });

  const { id } = tables.cnsVolumes.put({
    id: 'v',
    name: 'v',
    clusterId: 'c',
    datastoreId: '',
    capacityMb: 1,
    storagePolicyId: undefined,
  });
  tables.vms.update(copy?.id ?? '', { devices: copy?.devices.map((device) => ({ ...device, volumeId: id })) });
  expect(await run('PowerOnVM_Task', copy)).toBe('success');
  expect(await run('Destroy_Task', folder)).toBe('InvalidPowerState');
  expect(await run('PowerOffVM_Task', copy)).toBe('success');
  expect(await run('Destroy_Task', folder)).toBe('success');
  expect([tables.vms.find({ name: 'copy' }), tables.cnsVolumes.get(id)]).toEqual([undefined, undefined]);
});

test('tags obey their category, and a lost reply still attaches one', async () => {
  const { post, tables, idAt, faults } = await open();
  const base = 'https://vcenter.example.test/rest/com/vmware/cis';
  const login = await post(
    `${base}/session`,
    { authorization: `Basic ${btoa(`u:${sandboxSecrets.VSPHERE_PASSWORD}`)}` },
    '',
  );
  const headers = { 'vmware-api-session-id': ((await login.json()) as { value: string }).value };
  const category = addCategory(tables, {
    name: 'c',
    description: '',
    cardinality: 'SINGLE',
    associableTypes: ['Folder'],
  });
  const [one, two] = ['one', 'two'].map((name) => addTag(tables, { name, description: '', categoryId: category.id }));
  const attach = (tag, type, path) =>
    post(
      `${base}/tagging/tag-association/id:${tag.id}?~action=attach`,
      headers,
      JSON.stringify({ object_id: { type, id: idAt(path) } }),
    );
  expect(await (await attach(one, 'Datacenter', '/DC')).text()).toContain('associable types');
  faults({ requests: [{ path: '/attach$', reset: true, perform: true, times: 1 }] });
  await expect(attach(one, 'Folder', '/DC/vm')).rejects.toThrow('fetch failed');
  expect(await (await attach(two, 'Folder', '/DC/vm')).text()).toContain('cardinality');
});

test('the name server takes only signed updates, merges sets and answers by wildcard', async () => {
  const { dnsPort } = await open();
  const socket = createSocket('udp4');
  onTestFinished(() => void socket.close());
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  async function send(message) {
    socket.send(message, dnsPort, '127.0.0.1');
    return (await once(socket, 'message'))[0];
  }
  const key = { name: 'installer', algorithm: 'hmac-sha256', secret: sandboxSecrets.DNS_UPDATE_KEYSECRET };
  const update = (name, data, zone = 'example.test') =>
    packet.encode({
      flags: 5 << 11,
      questions: [{ type: 'SOA', name: zone }],
      authorities: [{ type: 'A', name, data }],
    });
  const rcode = async (message) => (await send(message))[3] & 15;
  const ask = async (name) => packet.decode(await send(packet.encode({ questions: [{ type: 'A', name }] })));

  expect(await rcode(update('a.example.test', '192.0.2.9'))).toBe(5);
  expect(await rcode(sign(update('a_b.example.test', '192.0.2.9'), key).message)).toBe(5);
  expect(await rcode(sign(update('a.example.test', '192.0.2.9'), { ...key, secret: 'AAAA' }).message)).toBe(9);
  expect(await rcode(sign(update('a.b.example.test', '192.0.2.9', 'b.example.test'), key).message)).toBe(9);
  for (const address of ['192.0.2.9', '192.0.2.10']) {
    const { message, mac } = sign(update('*.apps.example.test', address), key);
    expect(verify(await send(message), key, mac)).toBeUndefined();
  }
  expect((await ask('x.y.apps.example.test')).answers).toMatchObject([{ data: '192.0.2.9' }, { data: '192.0.2.10' }]);
  expect(await ask('apps.example.test')).toMatchObject({ rcode: 'NOERROR', answers: [] });
  expect(await ask('b.example.test')).toMatchObject({
    rcode: 'NXDOMAIN',
    flag_aa: true,
    authorities: [{ type: 'SOA' }],
  });
});

test('with external DNS the user records what phpIPAM gives, and a fault can falsify that', async () => {
  const { post, account, faults } = await open({ dns: undefined });
  const reserve = (token) =>
    post(
      'https://ipam.example.test/api/installer/addresses/first_free/7/',
      { token },
      'hostname=balancer.demo.example.test',
    );
  expect((await reserve('wrong')).status).toBe(401);
  expect(await (await reserve(sandboxSecrets.PHPIPAM_TOKEN)).json()).toMatchObject({ code: 201, data: '192.0.2.2' });
  expect(resolve(account, 'api-int.demo.example.test')).toEqual(['192.0.2.2']);
  expect(resolve(account, reverseName('192.0.2.2'), 'PTR')).toEqual(['balancer.demo.example.test']);
  faults({ wrongRecords: [{ name: '^api-int' }, { name: '^api\\.', data: '192.0.2.99' }] });
  expect(['api-int', 'api'].map((host) => resolve(account, `${host}.demo.example.test`))).toEqual([[], ['192.0.2.99']]);
});
