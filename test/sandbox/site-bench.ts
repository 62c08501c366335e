// A vSphere site with the machines and records of a cluster, laid out by hand.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { fetch, ProxyAgent } from 'undici';
import { parse, stringify } from 'yaml';
import { addRecord } from '../../src/sandbox/dns/zones.js';
import { createIgnitionConfigs, createManifests } from '../../src/sandbox/openshift-install/create.js';
import { chosenRelease } from '../../src/sandbox/openshift-install/release.js';
import { addFolder, addVm } from '../../src/sandbox/vsphere/builders.js';
import { seedSite } from '../../src/sandbox/vsphere/seed.js';
import { findByPath } from '../../src/sandbox/vsphere/tree.js';

export const domain = 'demo.example.com';
const hosts = ['balancer', 'bootstrap', 'master-0', 'worker-0', 'worker-1'];
export const addressOf = (host) => `192.0.2.${10 + hosts.indexOf(host)}`;

const named = (host, port) => `  server ${host} ${host}.${domain}:${port} resolvers dns init-addr none check`;
const master = (port) => `  server master-0 ${addressOf('master-0')}:${port} check`;
export const haproxyConfig = `resolvers dns
  nameserver one 192.0.2.53:53
listen api
  bind *:6443
  option httpchk GET /readyz
${named('bootstrap', 6443)} check-ssl verify none
${master(6443)} check-ssl verify none
listen config
  bind *:22623
  acl inside src 192.0.2.0/24
  tcp-request connection reject unless inside
${named('bootstrap', 22623)}
${master(22623)}
${[80, 443].map((port) => [`listen web-${port}`, `  bind *:${port}`, named('worker-0', port), `${master(port)} backup`].join('\n')).join('\n')}
listen status
  bind *:9000
  mode http
  stats uri /
`;

const inline = (text) => ({ source: `data:,${encodeURIComponent(text)}` });

export function balancerIgnition(config = haproxyConfig, enabled = true) {
  const contents = `[Service]\nExecStart=/usr/bin/podman run --net=host -v /etc/lb.cfg:/lb.cfg image haproxy -f /lb.cfg\n[Install]\nWantedBy=multi-user.target\n`;
  return JSON.stringify({
    ignition: { version: '3.2.0' },
    storage: { files: [{ path: '/etc/lb.cfg', contents: inline(config) }] },
    systemd: { units: [{ name: 'lb.service', enabled, contents }] },
  });
}

export function guestinfo(
  host,
  role,
  { address = addressOf(host), gateway = '192.0.2.1', mode = 0o600, mask = '255.255.255.0' } = {},
) {
  const keyfile = `[connection]\ntype=ethernet\n[ipv4]\nmethod=manual\naddress1=${address}/24,${gateway}\ndns=192.0.2.99;192.0.2.53;\n`;
  const config = {
    ignition: { version: '3.2.0', config: { merge: [inline(role)] } },
    storage: {
      files: [{ path: '/etc/NetworkManager/system-connections/a.nmconnection', mode, contents: inline(keyfile) }],
    },
  };
  return {
    'guestinfo.ignition.config.data': gzipSync(JSON.stringify(config)).toString('base64'),
    'guestinfo.ignition.config.data.encoding': 'gzip+base64',
    'guestinfo.afterburn.initrd.network-kargs': `ip=${address}::192.0.2.1:${mask}:${host}.${domain}:ens192:none:192.0.2.53`,
  };
}

async function makeAssets(root, workers, keep) {
  const dir = mkdtempSync(join(root, 'assets-'));
  const vsphere = {
    vCenter: 'vc.example.com',
    username: 'me',
    password: 'hush',
    datacenter: 'dc',
    cluster: 'rack',
    network: 'lan',
    defaultDatastore: 'ds',
  };
  const config = { apiVersion: 'v1', baseDomain: 'example.com', metadata: { name: 'demo' }, pullSecret: '{}' };
  const pools = { controlPlane: { replicas: 1 }, compute: [{ replicas: workers }] };
  writeFileSync(join(dir, 'install-config.yaml'), stringify({ ...config, ...pools, platform: { vsphere } }));
  const invocation = {
    dir,
    release: chosenRelease({ SANDBOX_OPENSHIFT_ARCHITECTURE: 'amd64' }),
    env: {},
    log: () => {},
  };
  await createManifests(invocation);
  for (const name of readdirSync(join(dir, 'openshift'))) {
    if (/machines-|machineset|machine-set/.test(name) && !keep?.test(name)) rmSync(join(dir, 'openshift', name));
  }
  await createIgnitionConfigs(invocation);
  return (name) => readFileSync(join(dir, name), 'utf8');
}

/** A cluster of one master: everything but the machines, which `boot` adds. `keep` names Machine manifests to leave in. */
export async function layOutSite(sandbox, { workers = 1, keep = undefined, userBalancer = undefined } = {}) {
  const { tables } = sandbox.account;
  seedSite(tables, {
    ...{ domain, machineNetwork: '192.0.2.0/24', gateway: '192.0.2.1', nameservers: ['192.0.2.53'], userBalancer },
    vcenter: { host: 'vc.example.com', port: 443, user: 'me', password: 'hush' },
    failureDomains: [{ datacenter: 'dc', datastore: 'ds', template: 'rhcos' }],
    dns: { host: '192.0.2.53', port: 53, zone: 'example.com', keyName: 'key', keyAlgorithm: 'hmac-sha256' },
  });
  const read = await makeAssets(sandbox.root, workers, keep);
  const id = JSON.parse(read('metadata.json')).infraID;
  const folder = addFolder(tables, findByPath(tables, '/dc/vm').id, id);
  const record = (name, data) =>
    addRecord(tables, { zone: 'example.com', name: `${name}.${domain}`, type: 'A', data, ttl: 60 });
  for (const name of ['api', 'api-int', '*.apps']) record(name, userBalancer ?? addressOf('balancer'));
  for (const host of hosts) record(host, addressOf(host));

  const { clusters, users } = parse(read('auth/kubeconfig'));
  const { 'client-certificate-data': cert, 'client-key-data': key } = users[0].user;
  const requestTls = { ca: atob(clusters[0].cluster['certificate-authority-data']), cert: atob(cert), key: atob(key) };
  async function call(url, init = {}) {
    const dispatcher = new ProxyAgent({ uri: sandbox.clusters.proxyUrl, requestTls, proxyTunnel: true });
    try {
      return await (await fetch(url, { dispatcher, ...init })).text();
    } finally {
      await dispatcher.destroy();
    }
  }
  const api = async (path, init = {}) => JSON.parse(await call(clusters[0].cluster.server + path, init));

  return {
    id,
    read,
    record,
    get: (path) => api(path),
    put: (path, body) =>
      api(path, { method: 'PUT', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }),
    statistics: () => call(`http://${addressOf('balancer')}:9000/;csv`),
    forget: (name) => tables.zoneRecords.delete(tables.zoneRecords.find({ name: `${name}.${domain}` }).id),
    boot(host, fields = {}) {
      const role = host === 'balancer' ? balancerIgnition() : read(`${host.replace(/-\d$/, '')}.ign`);
      const on = { powerState: 'poweredOn' as const, bootTime: new Date().toISOString(), diskUuidEnabled: true };
      return addVm(tables, {
        name: `${id}-${host}`,
        parentId: folder.id,
        extraConfig: guestinfo(host, role),
        ...on,
        ...fields,
      });
    },
  };
}
