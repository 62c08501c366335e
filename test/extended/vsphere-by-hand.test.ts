import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { bootstrapSource } from '../../dist/stages/vsphere/tasks/bootstrap-source.js';
import { newFolder } from '../support/install-dir.ts';

/** Notes its arguments, keeps the file that it is given, and knows one machine. */
const govc = `#!/bin/sh
echo "$@" >> calls
[ "$1" = vm.change ] && cp "\${5#*=}" guestinfo
[ "$1" = vm.info ] && echo '{"virtualMachines": [{"config": {"uuid": "4212"}}]}'
exit 0`;

test("an export's commands give govc the bootstrap config in a file, and Terraform the source's UUID", async () => {
  const name = "it's $HOME";
  const commands = bootstrapSource({}).byHand({
    cluster: {
      ...{ infraId: 'lab-abcde', domain: 'lab.test', controlPlane: { failureDomains: [name] } },
      ...{ machineNetwork: '192.0.2.0/24', gateway: '192.0.2.1', nameservers: ['192.0.2.53'] },
    },
    placement: [{ name, datacenterId: 'datacenter-1', datastoreId: 'datastore-2', template: { id: 'vm-3' } }],
    addresses: { bootstrap: '192.0.2.11' },
    folder_ids: { [name]: 'group-v4' },
  });
  const cwd = newFolder();
  const read = (file) => readFileSync(join(cwd, file), 'utf8');
  const role = JSON.stringify({ ignition: { version: '3.2.0' }, padding: 'x'.repeat(300_000) });
  mkdirSync(join(cwd, 'bootstrap'));
  writeFileSync(join(cwd, 'govc'), govc, { mode: 0o755 });
  writeFileSync(join(cwd, 'bootstrap.ign'), role);
  writeFileSync(join(cwd, 'network.json'), JSON.stringify({ resource_pool_ids: { value: { [name]: 'resgroup-5' } } }));

  await execa('sh', ['-ec', commands.join('\n')], { cwd, env: { PATH: `${cwd}${delimiter}${process.env.PATH}` } });

  expect(read('calls')).toContain('-folder Folder:group-v4 -pool ResourcePool:resgroup-5 lab-abcde-bootstrap-source');
  const { ignition, storage } = JSON.parse(gunzipSync(Buffer.from(read('guestinfo'), 'base64')).toString());
  expect(await (await fetch(ignition.config.merge[0].source)).text()).toBe(role);
  expect(storage.files.map(({ path }) => path)).toContain('/etc/hostname');
  expect(JSON.parse(read('bootstrap/bootstrap-source.auto.tfvars.json'))).toEqual({ bootstrap_source_uuid: '4212' });
});
