import { zoneNames } from '../src/config/powervs/regions.js';
import type { Driver } from './driver.js';

export interface Entry {
  title: string;
  /** Those that answer its questions in `create install-config`, with their help. */
  flags: Record<string, string>;
  /** What a shell offers after those flags, by their placeholders. */
  completions?: Record<string, string[]>;
  load(): Promise<{ driver: Driver<unknown> }>;
}

/** The only place that loads the drivers, by their keys under `platform` in install-config.yaml. */
export const platforms = {
  powervs: {
    title: 'IBM Power VS',
    flags: {
      '--zone <zone>': 'the Power VS zone, such as dal10',
      '--resource-group <name>': 'an existing resource group',
    },
    completions: { zone: zoneNames },
    load: () => import('./powervs/driver.js'),
  },
  vsphere: {
    title: 'VMware vSphere',
    flags: {
      '--vcenter <host>': "vCenter's host name",
      '--vcenter-user <name>': 'the user whose password is in VSPHERE_PASSWORD',
      '--datacenter <name>': 'the datacenter',
      '--compute-cluster <name>': 'the compute cluster in it',
      '--datastore <name>': "the datastore for the machines' disks",
      '--port-group <name>': "the machines' network in vCenter",
      '--template <name>': 'the RHCOS, FCOS or SCOS template',
      '--machine-network <cidr>': "that network's addresses",
      '--gateway <address>': "that network's gateway",
      '--nameserver <address>': 'a DNS server for the machines',
      '--address-range <first-last>': 'free addresses for the balancer and the machines',
    },
    load: () => import('./vsphere/driver.js'),
  },
} satisfies Record<string, Entry>;

export type PlatformName = keyof typeof platforms;
export const platformNames = Object.keys(platforms) as PlatformName[];
export const defaultPlatform: PlatformName = 'powervs';

/** A driver is only ever given its own platform's config, which the types cannot show. */
export const loadDriver = async (name: PlatformName): Promise<Driver> =>
  (await platforms[name].load()).driver as Driver;

/** The platform that an object has a section for. Go's JSON decoding takes keys in any case. */
export function platformAmong(sections: unknown): PlatformName | undefined {
  const keys = Object.keys(sections ?? {}).map((key) => key.toLowerCase());
  return platformNames.find((name) => keys.includes(name));
}
