import { expect } from 'vitest';
import { Document, parse } from 'yaml';
import { parseInstallConfig } from '../../src/config/install-config.js';

export const password = 'MARKER p@ss';

export const domain = (name, datacenter, topology = {}) => ({
  name,
  region: datacenter,
  zone: name,
  server: 'vc.example.org',
  topology: {
    datacenter,
    computeCluster: `/${datacenter}/host/${name}`,
    datastore: `/${datacenter}/datastore/fast`,
    networks: ['VM Network'],
    ...topology,
  },
});

export const flat = {
  vCenter: 'vc.example.org',
  username: 'ops@vsphere.local',
  password,
  datacenter: 'east',
  defaultDatastore: 'fast',
};

const config = {
  apiVersion: 'v1',
  metadata: { name: 'lab' },
  baseDomain: 'example.org',
  networking: { machineNetwork: [{ cidr: '198.51.100.0/24' }] },
  compute: [{ name: 'worker', replicas: 2 }],
  platform: {
    vsphere: {
      vcenters: [{ server: 'vc.example.org', user: 'ops@vsphere.local', password, datacenters: ['east', 'west'] }],
      failureDomains: [domain('a', 'east'), domain('b', 'west')],
    },
  },
  // What OKD's users write.
  pullSecret: '{"auths":{"fake":{"auth":"aWQ6cGFzcwo="}}}',
};

/** YAML with values set at dotted paths, where `~` stands for `section`. `undefined` removes one. */
export function edited(base, section, changes) {
  const document = new Document(structuredClone(base), { aliasDuplicateObjects: false });
  for (const [path, value] of Object.entries(changes)) {
    const keys = path.replace('~', section).split('.');
    if (value === undefined) document.deleteIn(keys);
    else document.setIn(keys, document.createNode(value));
  }
  return String(document);
}

export const configText = (changes = {}) => edited(config, 'platform.vsphere', changes);
export const readConfig = (text, options = {}) => parseInstallConfig(Buffer.from(text), 'ic.yaml', options);
export const configWith = (changes = {}) => readConfig(configText(changes));
export const configData = () => parse(configText());

export function refusalOf(read) {
  try {
    read();
  } catch (error) {
    expect(error).toMatchObject({ exitCode: 3 });
    expect(error.message).not.toContain('MARKER');
    return error.message;
  }
  throw new Error('The file was accepted');
}
