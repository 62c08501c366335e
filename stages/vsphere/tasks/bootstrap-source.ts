import { gzipSync } from 'node:zlib';
import { ownerTag, stageTag } from '../../../src/engine/tags.js';
import { ExitCode, InstallerError } from '../../../src/errors.js';
import { fileIn } from '../../../src/openshift/layout.js';
import { shellQuoted } from '../../../src/shell.js';
import { configKey, ownNames } from '../../../src/vsphere/names.js';
import { task } from '../declare.js';
import { dataUrl, dataUrlOf, encodingKey, ignitionFor } from '../guestinfo.js';
import { failureDomainOf } from '../machines.js';
import { bootstrapLabel } from '../network/hosts.js';
import type { Values } from '../values.js';

const encoding = 'gzip+base64';

const configOf = ({ cluster, addresses }: Pick<Values, 'cluster' | 'addresses'>, source: string): string =>
  JSON.stringify(ignitionFor({ name: bootstrapLabel, address: addresses.bootstrap }, cluster, source));

/** bootstrap.ign passes through files and pipes, so that no process has it among its arguments. */
function byHand({ cluster, placement, addresses, ...made }: Partial<Values>): string[] {
  if (!cluster || !placement || !addresses) return [];
  const { name, template, datacenterId, datastoreId } = failureDomainOf(placement, cluster.controlPlane, 0);
  const source = ownNames(cluster.infraId).bootstrapSource;
  const idIn = (ids: 'folder_ids' | 'resource_pool_ids'): string =>
    made[ids]?.[name] ?? `$(jq -er --arg domain ${shellQuoted(name)} '.${ids}.value[$domain]' network.json)`;
  return [
    '# This takes govc, logged in through its GOVC_ variables. Copy bootstrap.ign here first:',
    '# "installer create ignition-configs" puts it in the install directory.',
    `export GOVC_DATACENTER=Datacenter:${datacenterId}`,
    `govc vm.clone -on=false -vm VirtualMachine:${template.id} -ds Datastore:${datastoreId} \\`,
    `  -folder "Folder:${idIn('folder_ids')}" \\`,
    `  -pool "ResourcePool:${idIn('resource_pool_ids')}" ${source}`,
    'encoded=$(mktemp)',
    `echo '${configOf({ cluster, addresses }, dataUrl(''))}' |`,
    `  jq -c --rawfile role bootstrap.ign '.ignition.config.merge[0].source += ($role | @base64)' |`,
    `  gzip | base64 | tr -d '\\n' > "$encoded"`,
    `govc vm.change -vm ${source} -f "${configKey}=$encoded" -e ${encodingKey}=${encoding}`,
    'rm "$encoded"',
    `govc vm.info -json ${source} | jq '{bootstrap_source_uuid: .virtualMachines[0].config.uuid}' \\`,
    '  > bootstrap/bootstrap-source.auto.tfvars.json',
    `# That machine holds the cluster's secrets. Once this stack is applied: govc vm.destroy ${source}`,
  ];
}

/** Terraform would keep bootstrap.ign in its plans and its state, so it only clones this machine. */
export const bootstrapSource = task({
  name: 'bootstrap-source',
  stage: 'bootstrap',
  description: 'Clone the template, leave the clone powered off, and put bootstrap.ign in its guestinfo',
  afterBootstrap: 'removed',
  always: true,
  byHand,
  inputs: ['cluster', 'placement', 'addresses', 'ignition_hash', 'tag_ids', 'folder_ids', 'resource_pool_ids'],
  outputs: ['bootstrap_source_uuid'],
  async run({ cluster, placement, addresses, ...made }, { assets, vcenter }, pace) {
    const { ensureBootstrapSource } = await import('../../../src/vsphere/bootstrap-source.js');
    const { infraId } = cluster;
    const { name, template, datastoreId } = failureDomainOf(placement, cluster.controlPlane, 0);
    const [folderId, poolId] = [made.folder_ids[name], made.resource_pool_ids[name]];
    if (!folderId || !poolId)
      throw new InstallerError(ExitCode.config, `The network stage gives no folder and pool for ${name}.`);

    const role = dataUrlOf(fileIn((await assets.ignition()) ?? new Map(), 'bootstrap.ign'));
    const extraConfig = {
      [configKey]: gzipSync(configOf({ cluster, addresses }, role)).toString('base64'),
      [encodingKey]: encoding,
    };
    const tagIds = [ownerTag(infraId), stageTag('bootstrap')].flatMap((tag) => made.tag_ids[tag] ?? []);
    const source = { infraId, templateId: template.id, folderId, poolId, datastoreId, extraConfig, tagIds };
    return { bootstrap_source_uuid: await ensureBootstrapSource(await vcenter(), source, pace) };
  },
});
