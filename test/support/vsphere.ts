import { parse, stringify } from 'yaml';
import { inTables } from './account.ts';
import { InstallDir } from './install-dir.ts';

/** The vSphere sample. `config` sets fields by their dotted paths, and `vsphere` replaces those of installer.yaml. */
export function vsphereDir(config = {}, vsphere = {}, settings = {}) {
  const dir = InstallDir.fromFixture('vsphere', config);
  editSettings(dir, vsphere, settings);
  return dir;
}

export function editSettings(dir, vsphere, settings = {}) {
  const old = parse(dir.read('installer.yaml'));
  dir.write('installer.yaml', stringify({ ...old, ...settings, vsphere: { ...old.vsphere, ...vsphere } }));
}

const without = (names, pattern) => names.filter((name) => pattern.test(name)).map((name) => name.replace(pattern, ''));

/** The cluster's machines, without the infrastructure ID. */
export const machinesIn = async (dir) =>
  without(await dir.names('vsphere_virtual_machine'), new RegExp(`^${dir.infraId()}-`)).sort();

/** The cluster's A records, without its domain. */
export const recordsIn = async (dir) => without(await dir.names('dns_a_record_set'), /\.lab\.example\.com$/).sort();

export const inSite = (dir, use) => inTables(dir.sandboxDir, use);
