import * as z from 'zod';
import { commonSchema, opaque, poolSchema, text } from '../config-schema.js';

const blank = z.string().default('');
const texts = z.array(z.string()).default([]);
const count = z.int().min(0, 'must be positive').optional();

const machineSize = z.object({
  cpus: count,
  coresPerSocket: count,
  memoryMB: count,
  osDisk: z.object({ diskSizeGB: count }).optional(),
  dataDisks: opaque,
  zones: z.array(z.string()).optional(),
});

const pool = (name: string) =>
  poolSchema(name).extend({ platform: z.object({ vsphere: machineSize.optional() }).prefault({}) });

const vcenter = z.object({ server: blank, port: z.int().optional(), user: blank, password: blank, datacenters: texts });

const failureDomain = z.object({
  name: blank,
  region: blank,
  zone: blank,
  server: blank,
  regionType: text,
  zoneType: text,
  topology: z
    .object({
      datacenter: blank,
      computeCluster: blank,
      datastore: blank,
      networks: texts,
      resourcePool: text,
      folder: text,
      template: text,
      tagIDs: z.array(z.string()).max(10).optional(),
      hostGroup: text,
    })
    .prefault({}),
});

const platform = z.object({
  vcenters: z.array(vcenter).max(3).default([]),
  failureDomains: z.array(failureDomain).default([]),
  defaultMachinePlatform: machineSize.optional(),
  diskType: z.enum(['thin', 'thick', 'eagerZeroedThick']).optional(),
  clusterOSImage: text,
  apiVIPs: z.array(z.string()).optional(),
  ingressVIPs: z.array(z.string()).optional(),
  loadBalancer: z.object({ type: z.enum(['OpenShiftManagedDefault', 'UserManaged']).optional() }).optional(),
  dnsRecordsType: text,
  nodeNetworking: opaque,
  hosts: opaque,
  // The flat form.
  vCenter: text,
  username: text,
  password: text,
  datacenter: text,
  defaultDatastore: text,
  cluster: text,
  network: text,
  folder: text,
  resourcePool: text,
  apiVIP: text,
  ingressVIP: text,
});

export const schema = commonSchema.extend({
  credentialsMode: z.literal('', 'cannot be set when using the "vsphere" platform').optional(),
  publish: z
    .literal('External', 'Internal publish strategy is not supported on "vsphere" platform')
    .default('External'),
  controlPlane: pool('master').prefault({}),
  compute: z.array(pool('worker')).prefault([{}]),
  platform: z.object({ vsphere: platform }),
});

export type Platform = z.infer<typeof platform>;
export type FailureDomain = z.infer<typeof failureDomain>;
export type MachineSize = z.infer<typeof machineSize>;
