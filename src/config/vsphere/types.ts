import type { CommonConfig } from '../types.js';

/** The balancer has a fixed number of slots for workers, since its config never changes. */
export const mostWorkers = 120;

export interface VspherePool {
  replicas: number;
  cpus: number;
  coresPerSocket: number;
  memoryMB: number;
  diskSizeGB: number;
  /** Names of failure domains, never none. Machine N goes in the one at N modulo their number. */
  zones: string[];
}

/**
 * Where machines go. The cluster, the datastore and the folder are full inventory paths, such as /DC/host/NAME.
 * What is unset is left for the look-up in vCenter.
 */
export interface FailureDomain {
  name: string;
  region: string;
  zone: string;
  /** A name, or a path without its first slash if the datacenter is in a folder. */
  datacenter: string;
  /** Unset, in the flat form alone, means the datacenter's only cluster. */
  computeCluster?: string;
  datastore: string;
  /** A name or a path. Unset, in the flat form alone, means the cluster's only network. */
  network?: string;
  /** The path of a borrowed pool. Unset where the config names none, or the cluster's root pool. */
  resourcePool?: string;
  /** The path of a borrowed folder. */
  folder?: string;
  /** A name or a path. It beats the template in installer.yaml. */
  template?: string;
  /** Existing tags for the machines. */
  tagIds: string[];
}

export const diskTypes = ['thin', 'thick', 'eagerZeroedThick'] as const;

interface VspherePlatform {
  vcenter: { server: string; port: number };
  /** At least one. */
  failureDomains: FailureDomain[];
  /** Unset means the template's. */
  diskType?: (typeof diskTypes)[number];
}

export interface VsphereConfig extends CommonConfig {
  platformName: 'vsphere';
  controlPlane: VspherePool;
  compute: VspherePool;
  platform: VspherePlatform;
  /** The password may be left to the environment, and openshift-install's own copy of the file has neither. */
  login: { user?: string; password?: string };
}

/** `balancer` is unset only beside a balancer of the user's. The lists may be longer than the pools. */
export interface StaticAddresses {
  balancer?: string;
  bootstrap: string;
  controlPlane: string[];
  workers: string[];
}

export interface PhpIpamSettings {
  /** Without a final slash. */
  url: string;
  app: string;
  subnetId: number;
}

export type AddressSource =
  { static: StaticAddresses } | { range: { first: string; last: string } } | { phpipam: PhpIpamSettings };

export const keyAlgorithms = ['hmac-md5', 'hmac-sha1', 'hmac-sha256', 'hmac-sha512'] as const;

/** The names are in lower case, without a final dot. */
export interface DnsUpdateSettings {
  server: { host: string; port: number };
  /** Unset means the one that the server names. */
  zone?: string;
  /** Unset means the one that the server names. */
  reverseZone?: string;
  keyName: string;
  keyAlgorithm: (typeof keyAlgorithms)[number];
}

/** What OpenShift's file has no field for. */
export interface VsphereSettings {
  /** A name or a path. Unset only if every failure domain in use has its own. */
  template?: string;
  gateway: string;
  /** At least one. */
  nameservers: string[];
  addresses: AddressSource;
  dns: 'external' | DnsUpdateSettings;
  /** At most one of the two is set. */
  balancer: { image?: string; external?: string };
  interface?: string;
  /** As written: relative to the install directory. */
  caFile?: string;
  insecure: boolean;
}
