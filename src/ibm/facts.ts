import * as z from 'zod';

/** Names become literals in Terraform and parts of queries, so they hold nothing that either would interpret. */
const name = z.string().regex(/^[\w.][\w .:/-]*$/, 'must consist of letters, digits, spaces and _ . : / -');

const machine = z.object({
  name,
  memoryGiB: z.number(),
  processors: z.number(),
  procType: z.enum(['shared', 'capped', 'dedicated']),
  sysType: name,
});
export type Machine = z.infer<typeof machine>;

/** What a Power VS cluster expects of its infrastructure, as its assets say. */
export const powerVsFacts = z.object({
  infraId: name,
  /** `<cluster name>.<base domain>` */
  domain: name,
  region: name,
  zone: name,
  vpcRegion: name,
  /** The name to give a new workspace, or the GUID of an existing one. */
  workspace: z.union([z.object({ name }), z.object({ guid: name })]),
  imageName: name,
  sshKeyName: name,
  /** A regular expression that the machine network's name must match. */
  networkPattern: z.string(),
  vpcName: name,
  subnetNames: z.array(name),
  privateBalancerName: name,
  /** Absent when the cluster is not published. */
  publicBalancerName: name.optional(),
  masters: z.array(machine).min(1),
  /** The CIS or DNS Services instance, and the zone in it. */
  dns: z.object({ instanceCrn: name, zoneId: name }),
  bootImage: z.object({ bucket: name, object: name, region: name }),
});
export type PowerVsFacts = z.infer<typeof powerVsFacts>;
