import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { InstallDir, root } from '../support/install-dir.ts';
import { openshiftInstall } from '../support/users-assets.ts';
import { vsphereDir } from '../support/vsphere.ts';

test('the answers give both files, from which an OKD release makes manifests, and a Power release does not', async () => {
  const dir = new InstallDir().stoppedAfterTest();
  const sample = parse(readFileSync(join(root, 'fixtures/vsphere/install-config.yaml'), 'utf8'));
  dir.write('key', sample.sshKey);
  dir.write('secret', sample.pullSecret);
  const flags = [
    `--name lab --base-domain example.com --ssh-key-file ${dir.file('key')} --pull-secret-file ${dir.file('secret')}`,
    '--vcenter vcenter.example.com --vcenter-user me@vsphere.local --datacenter east --compute-cluster rack',
    '--datastore flash --port-group machines --template scos --machine-network 192.0.2.0/24 --gateway 192.0.2.1',
    '--nameserver 192.0.2.53 --address-range',
  ];
  const command = `create install-config --platform vsphere ${flags.join(' ')}`;
  expect((await dir.expect(3, `${command} 192.0.2.10-192.0.2.12`)).stderr).toContain('addresses.range');
  expect(dir.has('install-config.yaml')).toBe(false);
  await dir.ok(`${command} 192.0.2.10-192.0.2.40`);

  const refused = await dir.expect(3, 'create manifests', { env: { SANDBOX_OPENSHIFT_ARCHITECTURE: 'ppc64le' } });
  expect(refused.stderr).toContain('vSphere needs amd64');
  await dir.ok('create manifests', { env: { SANDBOX_OPENSHIFT_VERSION: '4.20.0-okd-scos.1' } });
  expect(dir.read('state/identity.json')).toContain('okd');
});

test("the user's own manifests lose their Machines, and their Ignition is refused if it has them", async () => {
  const dir = vsphereDir();
  const env = { SANDBOX_OPENSHIFT_ARCHITECTURE: 'amd64', SANDBOX_OPENSHIFT_VERSION: '4.15' };
  const machines = (where) => readdirSync(where.file('openshift')).filter((name) => /machines|machine-set/.test(name));
  await dir.ok('validate');
  await openshiftInstall(dir, 'manifests', env);
  const other = await dir.copy();
  expect(machines(dir)).not.toEqual([]);
  await dir.ok('create ignition-configs', { env });
  expect(machines(dir)).toEqual([]);

  await openshiftInstall(other, 'ignition-configs', env);
  expect((await other.expect(3, 'create cluster', { env })).stderr).toContain('master-machines-0.yaml');
});
