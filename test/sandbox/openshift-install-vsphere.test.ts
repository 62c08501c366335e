import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { createIgnitionConfigs, createManifests } from '../../src/sandbox/openshift-install/create.js';
import { chosenRelease, streamMetadata } from '../../src/sandbox/openshift-install/release.js';

const root = mkdtempSync(join(tmpdir(), 'stand-in-test-'));
afterAll(() => rmSync(root, { recursive: true }));

const flat = { vCenter: 'vc.example.com', username: 'me', password: 'hush', datacenter: 'dc', defaultDatastore: 'ds' };
const domain = (name, topology = {}) => ({
  ...{ name, region: 'east', zone: name, server: 'vc.example.com' },
  topology: { datacenter: 'dc', computeCluster: name, datastore: 'ds', networks: ['lan'], ...topology },
});
const zonal = (...failuredomains) => ({
  vcenters: [{ server: 'vc.example.com', user: 'me', password: 'hush', datacenters: ['dc'] }],
  failuredomains,
});

function directory(vSphere, fields = {}, version = '') {
  const dir = mkdtempSync(join(root, 'install-'));
  const config = { apiVersion: 'v1', baseDomain: 'example.com', metadata: { name: 'demo' }, pullSecret: '{}' };
  writeFileSync(join(dir, 'install-config.yaml'), stringify({ ...config, platform: { vSphere }, ...fields }));
  const env = { SANDBOX_OPENSHIFT_ARCHITECTURE: 'amd64', SANDBOX_OPENSHIFT_VERSION: version };
  const read = (name) => parse(readFileSync(join(dir, name), 'utf8'));
  return { dir, env, release: chosenRelease(env), log: () => {}, read };
}

test('spreads machines over failure domains, and keeps the password to the secret and the metadata', async () => {
  const install = directory(zonal(domain('a'), domain('b', { folder: 'mine' })));
  await createManifests(install);
  const { spec, status } = install.read('manifests/cluster-infrastructure-02-config.yml');
  expect(spec.platformSpec.vsphere.failureDomains[0].topology.resourcePool).toBe('/dc/host/a/Resources');
  const folders = [0, 1, 2].map(
    (index) =>
      install.read(`openshift/99_openshift-cluster-api_master-machines-${index}.yaml`).spec.providerSpec.value.workspace
        .folder,
  );
  const usual = `/dc/vm/${status.infrastructureName}`;
  expect(folders).toEqual([usual, '/dc/vm/mine', usual]);
  const sets = [0, 1].map((index) =>
    install.read(`openshift/99_openshift-cluster-api_worker-machineset-${index}.yaml`),
  );
  expect(sets.map((set) => set.spec.replicas)).toEqual([2, 1]);
  expect(parse(install.read('manifests/cloud-provider-config.yaml').data.config).labels.zone).toBe('openshift-zone');
  expect(install.read('manifests/cluster-config.yaml').data['install-config']).not.toContain('hush');
  expect(atob(install.read('openshift/99_cloud-creds-secret.yaml').data['vc.example.com.password'])).toBe('hush');
  await createIgnitionConfigs(install);
  expect(install.read('metadata.json').vsphere.VCenters[0].password).toBe('hush');
});

test('takes the flat form without a cluster, as OKD 4.15 does', async () => {
  const install = directory(flat, { compute: [{ replicas: 0 }] }, '4.15.0-0.okd-scos-2024-01-18-223523');
  await createManifests(install);
  expect(install.read('manifests/cloud-provider-config.yaml').data.config).toMatch(
    /^folder = "\/dc\/vm\/demo-\w{5}"$/m,
  );
  expect(install.read('manifests/cluster-infrastructure-02-config.yml').spec.platformSpec.vsphere).not.toHaveProperty(
    'failureDomains',
  );
  expect(install.read('manifests/cluster-scheduler-02-config.yml').spec.mastersSchedulable).toBe(true);
  expect(readdirSync(join(install.dir, 'openshift')).join()).not.toContain('control-plane-machine-set');
  expect(JSON.stringify(streamMetadata(install.release))).toMatch(/scos-[^"]+-vmware\.x86_64\.ova/);
});

test.for([
  [{ ...flat, password: '' }, {}, 'vcenters[0].password: Required value'],
  [zonal(domain('a', { datacenter: 'other' })), {}, 'datacenters list'],
  [zonal(domain('a'), domain('a')), {}, 'Duplicate value'],
  [zonal(domain('a', { networks: [] })), {}, 'networks: Required value'],
  [flat, {}, 'unable to retrieve compute cluster'],
  [zonal(domain('a', { networks: ['/dc/network/lan'] })), {}, "network '/dc/host/a/dc/network/lan' not found"],
  [flat, { credentialsMode: 'Manual' }, 'cannot be set'],
  [flat, { controlPlane: { platform: { vsphere: { zones: ['b'] } } } }, 'zone not defined'],
  [flat, { compute: [{ architecture: 'ppc64le' }] }, 'Unsupported value'],
])('refuses what upstream refuses (%#)', async ([platform, fields, message]) => {
  await expect(createManifests(directory(platform, fields))).rejects.toThrow(message);
});
