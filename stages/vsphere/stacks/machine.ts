import { Fn, type TerraformStack } from 'cdktf';
import { VirtualMachine } from '../../../src/bindings/generated/providers/vsphere/virtual-machine/index.js';
import { asPattern, configKey, ownNames } from '../../../src/vsphere/names.js';
import { dataUrl, encodingKey, type Host, identityOf, ignitionFor } from '../guestinfo.js';
import { failureDomainOf } from '../machines.js';
import type { Cluster, Values } from '../values.js';
import { literal } from './common.js';

export type Place = 'cluster' | 'placement' | 'tag_ids' | 'resource_pool_ids';

export interface Machine extends Host {
  /** Gives its size, and with `index` its failure domain. */
  pool: Cluster['compute'];
  index: number;
  /** The URL of its role's Ignition config, or a machine to clone that holds all of its config already. */
  boots: { config: string } | { source: string };
  tags: string[];
}

/** For a config in a Terraform variable. */
export const urlOfVariable = (config: string): string => Fn.join('', [dataUrl(''), Fn.base64encode(config)]);

/** Declares a clone of the template with a static address, and returns its BIOS UUID. */
export function machine(stack: TerraformStack, wanted: Machine, input: Pick<Values, Place>): string {
  const { name, pool, index, boots, tags } = wanted;
  const { cluster, placement, tag_ids: tagIds, resource_pool_ids: poolIds } = input;
  const { infraId, diskType } = cluster;
  const { template, ...domain } = failureDomainOf(placement, pool, index);
  const ignition = 'config' in boots && {
    [configKey]: Fn.base64encode(Fn.jsonencode(ignitionFor(wanted, cluster, boots.config))),
    [encodingKey]: 'base64',
  };

  return new VirtualMachine(stack, name.replace('-', '_'), {
    name: ownNames(infraId).machine(name),
    folder: literal(asPattern(domain.borrowedFolder?.path ?? ownNames(infraId).folder)),
    resourcePoolId: Fn.lookup(poolIds, literal(domain.name)),
    datastoreId: domain.datastoreId,
    numCpus: pool.cpus,
    numCoresPerSocket: pool.coresPerSocket,
    memory: pool.memoryMiB,

    clone: { templateUuid: 'source' in boots ? boots.source : template.uuid },
    // The provider would overwrite each of these with a default of its own.
    guestId: template.guestId,
    firmware: template.firmware,
    efiSecureBootEnabled: template.secureBoot,
    scsiType: template.scsiType,
    networkInterface: [{ networkId: domain.networkId, adapterType: template.adapterType }],
    disk: [
      {
        // An import labels a disk as vCenter does, and an update would take one with another label for a new disk.
        label: 'Hard disk 1',
        size: Math.max(pool.diskGiB, template.disk.sizeGiB),
        thinProvisioned: diskType ? diskType === 'thin' : template.disk.thin,
        eagerlyScrub: diskType ? diskType === 'eagerZeroedThick' : template.disk.eagerlyScrub,
      },
    ],
    // The storage driver finds its volumes by their UUIDs.
    enableDiskUuid: true,
    extraConfig: { ...identityOf(wanted, cluster), ...ignition, 'stealclock.enable': 'TRUE' },
    // Someone else's network stage may lack a tag that the user added later.
    tags: Fn.compact([
      ...tags.map((tag) => Fn.try([Fn.lookup(tagIds, literal(tag)), ''])),
      ...(cluster.tagIds[domain.name] ?? []),
    ]),

    waitForGuestNetTimeout: 0,
    shutdownWaitTimeout: 1,
    // An update can reboot the machine, would detach the cluster's volumes, and would move it back after vMotion.
    // An import restores neither `clone` nor `extra_config`.
    lifecycle: { ignoreChanges: 'all' },
  }).id;
}
