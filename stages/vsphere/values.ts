import * as z from 'zod';
import { diskTypes } from '../../src/config/vsphere/types.js';
import { networkValueTypes } from './network/values.js';

/** Outputs may come from someone else's Terraform, and go on into URLs and arguments. */
const word = z.string().regex(/^\w[\w .:/-]*$/, 'must be a name or ID');
const text = (description: string) => word.meta({ description });
const ids = (description: string) => z.record(z.string(), word).meta({ description });
const list = (description: string) => z.array(word).meta({ description });

/** Without a count: the addresses give that, so that more workers change only `worker_addresses`. */
const pool = z.object({
  cpus: z.number(),
  coresPerSocket: z.number(),
  memoryMiB: z.number(),
  diskGiB: z.number(),
  failureDomains: z.array(z.string()).min(1),
});

const template = z.object({
  id: word,
  uuid: word,
  guestId: word,
  firmware: word,
  secureBoot: z.boolean(),
  scsiType: word,
  adapterType: word,
  disk: z.object({ sizeGiB: z.number(), thin: z.boolean(), eagerlyScrub: z.boolean() }),
});

const failureDomain = z.object({
  name: z.string(),
  datacenterId: word,
  /** The compute cluster's own pool, which is the parent of ours. */
  rootPoolId: word,
  datastoreId: word,
  networkId: word,
  /** `path` starts below the datacenter's folder for machines. */
  borrowedFolder: z.object({ id: word, path: z.string() }).optional(),
  borrowedPoolId: word.optional(),
  template,
});

/** Every value that passes between steps. */
export const valueTypes = {
  placement: z
    .array(failureDomain)
    .min(1)
    .meta({ description: 'What vCenter calls the objects that each failure domain names' }),
  cluster: z
    .object({
      infraId: word,
      /** `<cluster name>.<base domain>` */
      domain: word,
      /** With its port, unless that is 443. */
      server: z.string(),
      insecure: z.boolean(),
      machineNetwork: z.cidrv4(),
      gateway: z.ipv4(),
      nameservers: z.array(z.ipv4()).min(1),
      interface: word.optional(),
      sshKeys: z.array(z.string()),
      /** Unset means the template's. */
      diskType: z.enum(diskTypes).optional(),
      /** By failure domain, the user's own tags for its machines. */
      tagIds: z.record(z.string(), z.array(word)),
      controlPlane: pool,
      compute: pool,
    })
    .meta({ description: 'The names, sizes and network that the manifests and the settings ask for' }),
  ...networkValueTypes,

  tag_ids: ids('ID of each of our tags, by name'),
  folder_ids: ids("ID of the machines' folder, by failure domain"),
  resource_pool_ids: ids("ID of the machines' resource pool, by failure domain"),

  ignition_hash: text('SHA-512 of bootstrap.ign'),
  master_ignition: z.string().meta({ description: 'Content of master.ign' }),
  worker_ignition: z.string().meta({ description: 'Content of worker.ign' }),

  bootstrap_source_uuid: text('BIOS UUID of the powered-off machine that holds the bootstrap config'),
  bootstrap_id: text('BIOS UUID of the bootstrap machine'),
  balancer_id: text('BIOS UUID of the balancer'),
  control_plane_ids: list('BIOS UUIDs of the control plane machines, in order'),
  worker_ids: list('BIOS UUIDs of the workers, in order'),
};

export type Values = { [Name in keyof typeof valueTypes]: z.infer<(typeof valueTypes)[Name]> };
export type Cluster = Values['cluster'];
export type FailureDomain = z.infer<typeof failureDomain>;
