import type { VsphereSettings } from './vsphere/types.js';

export interface MachinePool {
  replicas: number;
  memoryGiB: number;
  processors: number;
  procType: 'Shared' | 'Capped' | 'Dedicated';
  /** Unset means the zone's default. */
  sysType?: string;
}

export interface PowerVsPlatform {
  zone: string;
  region: string;
  vpcRegion: string;
  /** Where the boot images are published. */
  cosRegion: string;
  vpcZones: string[];
  resourceGroup: string;
  userId?: string;
  vpcName?: string;
  vpcSubnets: string[];
  workspaceGuid?: string;
  transitGateway?: string;
  serviceEndpoints: { name: string; url: string }[];
  clusterOSImage?: string;
}

/** What install-config.yaml says about the infrastructure on any platform, with OpenShift's defaults filled in. */
export interface CommonConfig {
  /** The key under `platform`. */
  platformName: 'powervs' | 'vsphere';
  name: string;
  /** Without a trailing dot. */
  baseDomain: string;
  /** `<name>.<baseDomain>` */
  domain: string;
  publish: 'External' | 'Internal';
  machineNetwork: string;
  sshKeys: string[];
  proxy?: { httpProxy?: string; httpsProxy?: string; noProxy?: string };
  /** One PEM certificate each. */
  additionalTrustBundle?: string[];
  /** Whether release images come from a mirror registry. */
  mirrored: boolean;
  osImageStream?: string;
  controlPlane: { replicas: number };
  compute: { replicas: number };
  /** Holds no secret. */
  platform: object;
  /** The file in the form that openshift-install decodes. It holds the pull secret, and any password. */
  document: Record<string, unknown>;
  warnings: string[];
}

export interface PowerVsConfig extends CommonConfig {
  platformName: 'powervs';
  /** The first RSA key of 2048 bits or more, as `ssh-rsa <base64>`. */
  rsaKey?: string;
  controlPlane: MachinePool;
  compute: MachinePool;
  platform: PowerVsPlatform;
}

export const lifecycles = ['sync', 'validate', 'warn', 'ignore'] as const;
export type Lifecycle = (typeof lifecycles)[number];

/** What installer.yaml says. The records are keyed by stage. */
export interface Settings {
  tags: string[];
  lifecycles: Record<string, Lifecycle>;
  /** `terraform output -json` files of stages that someone else made, with the paths as written. */
  outputs: Record<string, string[]>;
  image?: 'shared';
  /** Unset means anyone, or all private addresses for an Internal cluster. */
  apiAllowedCidrs?: string[];
  vsphere?: VsphereSettings;
}
