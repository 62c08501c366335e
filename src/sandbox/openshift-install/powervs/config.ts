import * as z from 'zod';
import { powerZones } from '../../account/regions.js';
import { commonSchema, poolSchema, required, text } from '../config-schema.js';
import { checkPools, type Decode, withDefaults } from '../install-config.js';
import type { Release } from '../release.js';
import { type Region, regionNamed } from './regions.js';

const notInt32 = 'cannot unmarshal the value into Go struct field of type int32: a fraction must be quoted';

const machineSize = z.object({
  memoryGiB: z.int().min(4).optional(),
  processors: z
    .union(
      [z.int(notInt32), z.string().regex(/^\d*\.\d+$/, 'a quoted processor count must have a decimal point')],
      notInt32,
    )
    .optional(),
  procType: z.enum(['Shared', 'Capped', 'Dedicated']).optional(),
  sysType: text,
  smtLevel: z
    .string()
    .regex(/^([1-8]|on|off)$/, 'Valid SMT Levels are 1 to 8, "on" and "off"')
    .optional(),
  volumeIDs: z.array(z.string()).optional(),
});

const pool = (name: string) =>
  poolSchema(name).extend({ platform: z.object({ powervs: machineSize.optional() }).prefault({}) });

const schema = commonSchema.extend({
  sshKey: required,
  credentialsMode: z.literal('Manual').default('Manual'),
  controlPlane: pool('master').prefault({}),
  compute: z.array(pool('worker')).prefault([{}]),
  platform: z.object({
    powervs: z.object({
      zone: required,
      region: text,
      powervsResourceGroup: z.string().default(''),
      userID: z.string().default(''),
      vpcRegion: text,
      vpcName: text,
      vpcSubnets: z.array(z.string()).optional(),
      serviceInstanceGUID: text,
      tgName: text,
      clusterOSImage: text,
      serviceEndpoints: z.array(z.object({ name: required, url: required })).optional(),
      defaultMachinePlatform: machineSize.optional(),
    }),
  }),
});

export type Config = ReturnType<typeof loadConfig>;
export type Pool = Config['controlPlane'];

export const regionOf = (config: Config): Region => regionNamed(config.platform.powervs.region);

export function loadConfig(decode: Decode, release: Release) {
  const { platform, ...rest } = decode(schema);
  const zone = powerZones.get(platform.powervs.zone);
  if (!zone) throw new Error(`platform.powervs.zone: Unsupported value: "${platform.powervs.zone}"`);
  const powervs = { ...platform.powervs, region: platform.powervs.region || zone.region };
  const config = { ...withDefaults(rest, release, '192.168.0.0/24'), platform: { powervs } };
  regionNamed(powervs.region);
  checkPools(config, 'ppc64le');
  for (const { cidr } of config.networking.machineNetwork) {
    if (!cidr.endsWith('/24')) throw new Error(`networking.machineNetwork: Invalid value: "${cidr}": must be a /24`);
  }
  return config;
}
