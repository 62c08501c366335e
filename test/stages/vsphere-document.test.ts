import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { createManifests } from '../../src/sandbox/openshift-install/create.js';
import { chosenRelease } from '../../src/sandbox/openshift-install/release.js';
import { locate } from '../../src/vsphere/placement.js';
import { exactDocument } from '../../stages/vsphere/assets/document.js';
import { domainsInUse } from '../../stages/vsphere/tasks/placement.js';
import { configWith, domain, flat } from '../config/vsphere-files.ts';
import { newFolder } from '../support/install-dir.ts';
import { openBench } from '../vsphere/bench.ts';

const east = {
  datacenter: 'sites/east',
  computeCluster: '/sites/east/host/row/a',
  datastore: '/sites/east/datastore/pod/fast',
  folder: '/sites/east/vm/teams/ours',
  template: '/sites/east/vm/images/rhcos',
};
const topology = { ...east, networks: ['lan'], resourcePool: `${east.computeCluster}/Resources` };

/** What the cluster is told of vCenter, where every object lies in a folder. */
async function platformSpecFor(changes) {
  const { vcenter } = await openBench({ failureDomains: [{ ...east, network: 'switches/lan' }] });
  const config = configWith(changes);
  const located = await locate(vcenter, domainsInUse(config, { vsphere: { template: 'rhcos' } }));
  const dir = newFolder();
  const document = exactDocument(config, { user: 'me', password: 'hush' }, located);
  writeFileSync(join(dir, 'install-config.yaml'), stringify(document));
  const env = { SANDBOX_OPENSHIFT_ARCHITECTURE: 'amd64' };
  await createManifests({ dir, env, release: chosenRelease(env), log: () => {} });
  const { spec } = parse(readFileSync(join(dir, 'manifests/cluster-infrastructure-02-config.yml'), 'utf8'));
  return spec.platformSpec.vsphere;
}

test('openshift-install is given the cluster and the network that the flat form leaves out', async () => {
  const { vcenters, failureDomains } = await platformSpecFor({ '~': { ...flat, folder: 'ours' } });
  expect(vcenters).toEqual([{ server: flat.vCenter, port: 443, datacenters: ['sites/east'] }]);
  expect(failureDomains).toMatchObject([{ name: 'generated-failure-domain', topology }]);
});

test('it is given paths for names and a name for the network, and a failure domain that no pool uses stays', async () => {
  const names = {
    computeCluster: 'a',
    folder: 'ours',
    template: 'rhcos',
    networks: ['/sites/east/network/switches/lan'],
  };
  const { vcenters, failureDomains } = await platformSpecFor({
    '~.vcenters.0.datacenters': ['east', 'west', 'spare'],
    '~.failureDomains': [domain('a', 'east', names), domain('b', 'west')],
    '~.defaultMachinePlatform': { zones: ['a'] },
  });
  expect(vcenters[0].datacenters).toEqual(['sites/east', 'west', 'spare']);
  expect(failureDomains).toMatchObject([{ name: 'a', topology }, domain('b', 'west')]);
});
