import { readFileSync, writeFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { parseDocument } from 'yaml';
import { addLookAlikes } from '../support/look-alikes.ts';
import { between, blip, failure, lostCall, outages, requests, slow } from './faults.ts';

const anyCall = fc.oneof(blip(['', '^/sdk/'], 400), blip(['^/dns/', '/cis/'], 100), blip(['^/api/installer/'], 12));
/** Most of these are made once for each machine or record, and any of those may be the one. */
const oneOf = (method, ...paths) => lostCall(method, fc.constantFrom(...paths), { skip: between(0, 3) });
const task = (...names) => oneOf('POST', ...names.map((name) => `^/sdk/${name}$`));
const dnsUpdate = oneOf('POST', '^/dns/update/', '^/dns/update/.*arpa');
const machineKind = 'vsphere_virtual_machine';

export const vsphere = {
  fixture: 'vsphere',
  /** The addresses come from phpIPAM. The strangers need the infrastructure ID, and so the manifests. */
  async prepare(rig) {
    const settings = parseDocument(readFileSync(rig.file('installer.yaml'), 'utf8'));
    const phpipam = { url: 'https://ipam.example.com', app: 'installer', subnetId: 7 };
    settings.setIn(['vsphere', 'addresses'], { phpipam });
    writeFileSync(rig.file('installer.yaml'), String(settings));
    await rig.ok('create manifests');
    const { infraId } = JSON.parse(readFileSync(rig.file('state/identity.json'), 'utf8'));
    await rig.behindItsBack((tables) => addLookAlikes(tables, infraId));
  },
  machineKind,
  uniquelyNamed: [machineKind, 'vsphere_folder', 'vsphere_resource_pool', 'phpipam_address'],
  nodesOf: (machines) =>
    machines.flatMap((name) => name.match(/(master|worker)-\d+$/)?.[0].concat('.lab.example.com') ?? []),

  creating: fc.record({
    requests: requests(
      [
        anyCall,
        task('CloneVM_Task', 'ReconfigVM_Task', 'PowerOnVM_Task'),
        lostCall(
          'POST',
          fc.constantFrom('^/sdk/CreateFolder$', '^/sdk/CreateResourcePool$', '/category$', '/session$'),
        ),
        oneOf('POST', '/tagging/tag$', '/attach$', '^/sdk/Login$', '^/sdk/FindByUuid$'),
        oneOf('POST', '/addresses/first_free/'),
        dnsUpdate,
      ],
      outages,
    ),
    fail: failure(
      ...['-master-', '-worker-', '-balancer$', '-bootstrap$'].flatMap((name) => [
        { kind: machineKind, name },
        { kind: `${machineKind}.power_on`, name },
      ]),
      { kind: machineKind, name: '-bootstrap-source$' },
    ),
    latencies: slow('vm.clone_to_listed', 'vm.clone', 'vm.reconfigure', 'vm.power_on'),
  }),
  deleting: fc.record({
    requests: requests(
      [
        anyCall,
        task('Destroy_Task', 'PowerOffVM_Task', 'ReconfigVM_Task'),
        lostCall('POST', fc.constantFrom('/Destroy_Task$', '/PowerOffVM_Task$', '/PbmDelete$', '/CnsDeleteVolume$')),
        lostCall('DELETE', fc.constantFrom('/tagging/tag/', '/tagging/category/', '/addresses/\\d+')),
        dnsUpdate,
      ],
      outages,
    ),
    latencies: slow('vm.power_off', 'vm.destroy', 'entity.destroy', 'cns_volume.delete'),
  }),
};
